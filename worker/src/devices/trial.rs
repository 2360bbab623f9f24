//! A short, fixed game that shows a device's habits.

use tabiya_shared::{
    analysis::Effort,
    book::DeviceBook,
    matches::{Choice, Failure, Game, History, Pairing, Player, Rng},
    message::Message,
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
    let book = &DeviceBook::default();
    let pairing = Pairing {
        book,
        color: Color::Black,
        rng: Rng::new(0, 0),
        stop_after: Some(PLIES),
        owner: None,
    };
    pairing.play(device, &mut Random { planned }).map_err(|incident| match incident.failure {
        Failure::Fault(_) => Failure::Fault(incident.message()),
        Failure::Interrupted(_) => Failure::Interrupted(incident.message()),
    })
}

/// Whether a device repeats itself at `effort`, and whether it keeps that limit. The second shows in
/// what it reports, or else in other moves at another limit. With neither, it cannot be known.
pub fn habits(
    start: &dyn Fn() -> Result<Running, Message>,
    effort: Effort,
) -> Result<(bool, Option<bool>), Failure> {
    let mut session: Option<Running> = None;
    let mut play = |effort| {
        let kept = session.take().filter(|device| device.allows_reuse);
        let device = session.insert(kept.map_or_else(start, Ok).map_err(Failure::Interrupted)?);

        Ok((sample(device, effort, &QUIET)?.line, is_kept(effort, &device.reached)))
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
        let moves = history.position().legal_moves().into_iter().map(|m| (m, 1.0));
        let planned = self.planned.get(history.moves().len() / 2);
        let planned = planned.and_then(|m| {
            let taken =
                history.moves().last().filter(|last| last.is_capture()).map(|last| last.to());
            let recapture =
                history.position().legal_moves().into_iter().find(|m| Some(m.to()) == taken);
            recapture.or(parse_move(history.position(), m).ok())
        });
        Ok(planned.or(rng.pick(moves)).map_or(Choice::Resigns, Choice::Known))
    }
}
