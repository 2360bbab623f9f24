//! Games as a job.

use std::sync::Arc;

use tabiya_shared::{
    analysis::Effort,
    book::DeviceBook,
    matches::{Dice, Game, Pairing, RULES},
    packed_move::PackedMove,
    shakmaty::Color,
};

use crate::{
    Malformed, Task,
    v1::{self, engine_player, job, job_result, opponent, predict_job},
};

/// Some rounds of one device with one book against one opponent.
#[derive(Clone, Debug)]
pub struct PlayTask {
    job: v1::PlayJob,
    book: Arc<DeviceBook>,
}

impl PlayTask {
    /// A task with no rounds yet, whose games stop with no result after `stop_after` half-moves.
    pub fn new(
        device: v1::EnginePlayer,
        book: DeviceBook,
        opponent: v1::Opponent,
        seed: u64,
        stop_after: Option<u32>,
    ) -> PlayTask {
        let job = v1::PlayJob {
            rules: RULES,
            device: Some(device),
            book: Some(v1::Attachment::new(book.to_bytes())),
            opponent: Some(opponent),
            seed,
            stop_after,
            rounds: Vec::new(),
        };
        PlayTask { job, book: Arc::new(book) }
    }

    /// The same task for other rounds.
    pub fn with_rounds(&self, rounds: Vec<v1::Round>) -> PlayTask {
        PlayTask { job: v1::PlayJob { rounds, ..self.job.clone() }, book: self.book.clone() }
    }

    /// Its rounds.
    pub fn rounds(&self) -> &[v1::Round] {
        &self.job.rounds
    }

    /// The book, colour and luck of `round`.
    pub fn pairing(&self, round: v1::Round) -> Pairing<'_> {
        Pairing {
            book: &self.book,
            color: Color::from_white(round.device_is_white),
            dice: Dice::new(self.job.seed, round.number),
            stop_after: self.job.stop_after,
        }
    }

    /// Checks a game of `round` against the rules and the book.
    pub fn game(&self, round: v1::Round, played: &v1::PlayedGame) -> Result<Game, Malformed> {
        let moves = played.moves.iter().map(|&code| code.try_into().ok().map(PackedMove));
        (moves.collect::<Option<Vec<_>>>())
            .and_then(|moves| self.pairing(round).restore(&moves, &played.nodes))
            .ok_or_else(|| Malformed("a game breaks the rules, or strays from the book".into()))
    }
}

impl Task for PlayTask {
    /// The games, or an engine's fault. That is a finding and no failure of the job, since trying
    /// again could hide it.
    type Output = Result<Vec<Game>, String>;

    fn job(&self) -> v1::Job {
        v1::Job { kind: Some(job::Kind::Play(self.job.clone().into())) }
    }

    fn output(&self, result: v1::JobResult) -> Result<Self::Output, Malformed> {
        let Some(job_result::Kind::Play(v1::PlayResult { games, fault })) = result.kind else {
            return Err(Malformed("the result holds no games".into()));
        };
        if !fault.is_empty() {
            return Ok(Err(plain(&fault)));
        }
        if games.len() != self.rounds().len() {
            let (given, due) = (games.len(), self.rounds().len());
            return Err(Malformed(format!("{given} games where {due} are due")));
        }
        let games = self.rounds().iter().zip(&games).map(|(&round, game)| self.game(round, game));
        games.collect::<Result<_, _>>().map(Ok)
    }
}

/// A worker's account of an engine's fault, made fit for a terminal.
pub(crate) fn plain(fault: &str) -> String {
    fault.chars().take(4000).map(|c| if c.is_control() { ' ' } else { c }).collect()
}

impl TryFrom<&v1::PlayJob> for PlayTask {
    type Error = Malformed;

    fn try_from(job: &v1::PlayJob) -> Result<PlayTask, Malformed> {
        if job.rules != RULES {
            return Err(Malformed(format!("games by rules {}, and not {RULES}", job.rules)));
        }
        let book = job.book.as_ref().and_then(|book| DeviceBook::from_bytes(&book.content));
        let book = book.ok_or_else(|| Malformed("the book cannot be read".into()))?;
        Ok(PlayTask { job: job.clone(), book: Arc::new(book) })
    }
}

impl From<&Game> for v1::PlayedGame {
    fn from(game: &Game) -> v1::PlayedGame {
        let moves = game.packed_moves().into_iter().map(|m| m.0.into()).collect();
        v1::PlayedGame { moves, nodes: game.nodes.clone() }
    }
}

impl v1::EnginePlayer {
    /// `engine`, held to `effort`.
    pub fn new(engine: v1::Engine, effort: Effort) -> v1::EnginePlayer {
        let effort = match effort {
            Effort::Nodes(nodes) => engine_player::Effort::Nodes(nodes),
            Effort::Depth(depth) => engine_player::Effort::Depth(depth),
        };
        v1::EnginePlayer { engine: Some(engine), effort: Some(effort) }
    }

    /// The reverse of [`new`](Self::new).
    pub fn parts(&self) -> Result<(&v1::Engine, Effort), Malformed> {
        let effort = self.effort.and_then(|effort| match effort {
            engine_player::Effort::Nodes(nodes @ 1..) => Some(Effort::Nodes(nodes)),
            engine_player::Effort::Depth(depth @ 1..) => Some(Effort::Depth(depth)),
            _ => None,
        });
        let parts = self.engine.as_ref().zip(effort);
        parts.ok_or_else(|| Malformed("a player needs an engine and an effort".into()))
    }
}

impl v1::Job {
    /// The devices that a worker must offer to be given this job.
    pub fn devices(&self) -> impl Iterator<Item = &v1::Engine> {
        let players = match &self.kind {
            Some(job::Kind::Play(job)) => match job.opponent.as_ref().and_then(|o| o.kind.as_ref())
            {
                Some(opponent::Kind::Engine(opponent)) => [job.device.as_ref(), Some(opponent)],
                _ => [job.device.as_ref(), None],
            },
            Some(job::Kind::Predict(v1::PredictJob {
                player: Some(predict_job::Player::Device(device)),
                ..
            })) => [Some(device), None],
            _ => [None, None],
        };
        players.into_iter().filter_map(|player| player?.engine.as_ref())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::JobId;

    fn task() -> PlayTask {
        let engine = v1::Engine { name: "Test".into(), fingerprint: 7 };
        let network = opponent::Kind::Network(v1::Attachment::new(vec![1; 100_000]));
        let opponent = v1::Opponent { drawn_moves: 12, club: None, kind: Some(network) };
        let device = v1::EnginePlayer::new(engine, Effort::Depth(3));
        PlayTask::new(device, DeviceBook::default(), opponent, 1, Some(2))
            .with_rounds(vec![v1::Round { number: 5, device_is_white: false }])
    }

    #[test]
    fn the_id_is_pinned_and_needs_no_content() {
        let job = task().job();
        assert!(prost::Message::encoded_len(&job.outline()) < 200);
        assert_eq!(JobId::of(&job), JobId::of(&job.outline()));
        assert_eq!(JobId::of(&job).to_string(), "093c0a69dc3bf098ed85dc6fde85569c");
    }

    #[test]
    fn a_wrong_answer_is_refused() {
        let answer = |games: &[(&[u32], &[u64])]| {
            let game = |&(moves, nodes): &(&[u32], &[u64])| v1::PlayedGame {
                moves: moves.into(),
                nodes: nodes.into(),
            };
            let result =
                v1::PlayResult { games: games.iter().map(game).collect(), fault: String::new() };
            task().output(v1::JobResult { kind: Some(job_result::Kind::Play(result)) })
        };
        let (e4, e5, d4) = (0x031C, 0x0D24, 0x02DB);
        let games = answer(&[(&[e4, e5], &[40])]).unwrap().unwrap();
        assert_eq!(games[0].line.to_string(), "1. e4 e5");
        assert!(answer(&[]).unwrap_err().0.contains("0 games where 1"));
        for wrong in [
            (&[e4, e4][..], &[40][..]),
            (&[e4, e5, d4], &[40]),
            (&[e4, e5], &[0]),
            (&[e4, e5 + (1 << 16)], &[40]),
        ] {
            assert!(answer(&[wrong]).unwrap_err().0.contains("breaks the rules"), "{wrong:?}");
        }
    }
}
