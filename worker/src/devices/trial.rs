//! A short, fixed game that shows a device's habits.

use tabiya_proto::Result;
use tabiya_shared::{
    analysis::Effort,
    book::DeviceBook,
    matches::{Choice, Failure, Game, History, Pairing, Player, Rng},
    notation::parse_move,
    shakmaty::{Color, Position},
};

use super::running::Running;

const PLIES: u32 = 16;
/// An opening that leaves a device many equal choices, and whose first move is in any book of its own.
const QUIET: [&str; 8] = ["e4", "d3", "Nf3", "Be2", "O-O", "Nc3", "h3", "a3"];
/// A search may end its iteration past its limit of nodes, or not begin one that would pass it.
const NODE_FACTOR: u64 = 10;
/// Engines always finish the first ply.
const NODE_SLACK: u64 = 200;

/// The device plays Black against the `planned` moves, and random ones where those fail.
pub fn sample(device: &mut Running, effort: Effort, planned: &[&str]) -> Result<Game, Failure> {
    device.effort = effort;
    let (book, rng) = (&DeviceBook::default(), Rng::new(0, 0));
    let pairing = Pairing { book, color: Color::Black, rng, stop_after: Some(PLIES), owner: None };
    pairing.play(device, &mut Random { planned }).map_err(|incident| incident.failure)
}

/// Whether a device repeats itself, and whether it keeps its limit. The second shows in what it
/// reports, or else in other moves at another limit. With neither, it cannot be known.
type Habits = (bool, Option<bool>);

pub fn habits(start: &dyn Fn() -> Result<Running>, effort: Effort) -> Result<Habits, Failure> {
    let mut session: Option<Running> = None;
    let mut play = |effort| {
        let kept = session.take().filter(|device| device.allows_reuse);
        let device =
            kept.map_or_else(start, Ok).map_err(|cause| Failure { cause, is_fault: false });
        let device = session.insert(device?);
        let game = sample(device, effort, &QUIET)?;
        Ok::<_, Failure>((game.line, is_kept(effort, &device.reached)))
    };
    let (line, reported) = play(effort)?;
    let repeats = play(effort)?.0 == line;
    if reported.is_some() || !repeats {
        return Ok((repeats, reported));
    }
    let other = match effort {
        Effort::Depth(depth @ ..=2) => Effort::Depth(depth + 2),
        Effort::Depth(_) => Effort::Depth(1),
        Effort::Nodes(..=500) => Effort::Nodes(10_000),
        Effort::Nodes(_) => Effort::Nodes(1),
    };
    Ok((true, Some(play(other)?.0 != line)))
}

/// Judges by the median search, as one may end early at a mate or a forced move.
fn is_kept(effort: Effort, reached: &[(u32, u64)]) -> Option<bool> {
    let median = |unit: fn(&(u32, u64)) -> u64| {
        let mut reported = Vec::from_iter(reached.iter().map(unit).filter(|&count| count > 0));
        reported.sort_unstable();
        reported.get(reported.len() / 2).copied()
    };
    Some(match effort {
        Effort::Depth(limit) => median(|search| search.0.into())?.abs_diff(limit.into()) <= 1,
        Effort::Nodes(limit) => {
            let most = limit.saturating_mul(NODE_FACTOR).saturating_add(NODE_SLACK);
            (limit / NODE_FACTOR..=most).contains(&median(|search| search.1)?)
        }
    })
}

/// With a plan, it recaptures or else plays the planned move. Failing that, it plays any.
struct Random<'a> {
    planned: &'a [&'a str],
}

impl Player for Random<'_> {
    fn choose(&mut self, history: &History, rng: Rng) -> Result<Choice, Failure> {
        let moves = history.position().legal_moves();
        let taken = history.moves().last().filter(|last| last.is_capture()).map(|last| last.to());
        let recapture = moves.iter().copied().find(|m| Some(m.to()) == taken);
        let planned = self.planned.get(history.moves().len() / 2);
        let planned = planned.and_then(|m| recapture.or(parse_move(history.position(), m).ok()));
        let any = rng.pick(moves.into_iter().map(|m| (m, 1.0)));
        Ok(planned.or(any).map_or(Choice::Resigns, Choice::Known))
    }
}
