//! Games as a job.

use std::{cell::RefCell, sync::Arc};

use tabiya_shared::{
    analysis::Effort,
    book::DeviceBook,
    matches::{Game, Owner, Pairing, RULES, Rng},
    message,
    message::Message,
    packed_move::PackedMove,
    shakmaty::Color,
};

use crate::{
    JobKind, Needs, Result, misfit, unreadable,
    v1::{self, engine_player, opponent},
};

/// Some rounds of one device with one book against one opponent.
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
            owned_device_learns: None,
        };
        PlayTask { job, book: Arc::new(book) }
    }

    pub fn with_rounds(&self, rounds: Vec<v1::Round>) -> PlayTask {
        PlayTask { job: v1::PlayJob { rounds, ..self.job.clone() }, book: self.book.clone() }
    }

    /// The same against an owner, whose games are the rounds.
    pub fn with_owner(mut self, device_learns: bool) -> PlayTask {
        self.job.owned_device_learns = Some(device_learns);
        self
    }

    /// The owner before the first round, if there is one.
    pub fn owner(&self) -> Option<RefCell<Owner>> {
        self.job.owned_device_learns.map(|learns| Owner::new(learns).into())
    }

    pub fn rounds(&self) -> &[v1::Round] {
        &self.job.rounds
    }

    pub fn pairing<'a>(
        &'a self,
        round: v1::Round,
        owner: Option<&'a RefCell<Owner>>,
    ) -> Pairing<'a> {
        Pairing {
            book: &self.book,
            color: Color::from_white(round.device_is_white),
            rng: Rng::new(self.job.seed, round.number),
            stop_after: self.job.stop_after,
            owner,
        }
    }

    /// Checks a game of each of `rounds` against the rules and the book.
    pub fn games(&self, rounds: &[v1::Round], played: &[v1::PlayedGame]) -> Option<Vec<Game>> {
        let owner = self.owner();
        let game = |(&round, played): (&v1::Round, &v1::PlayedGame)| {
            let moves = played.moves.iter().map(|&code| code.try_into().ok().map(PackedMove));
            let moves: Vec<_> = moves.collect::<Option<_>>()?;
            self.pairing(round, owner.as_ref()).restore(&moves, &played.nodes)
        };
        rounds.iter().zip(played).map(game).collect()
    }
}

impl JobKind for PlayTask {
    type Job = v1::PlayJob;
    type Reply = v1::PlayResult;
    /// The games, and any fault of an engine that cut them short. That is a finding and no failure
    /// of the job, since trying again could hide it.
    type Output = (Vec<Game>, Option<Message>);

    fn needs(job: &v1::PlayJob) -> Needs {
        let mut players = Vec::from_iter(&job.device);
        if let Some(v1::Opponent { kind: Some(opponent::Kind::Engine(opponent)), .. }) =
            &job.opponent
        {
            players.push(opponent);
        }
        let devices = players.iter().filter_map(|player| player.engine.clone()).collect();
        Needs::Devices(devices)
    }

    fn attachments(job: &mut v1::PlayJob) -> Vec<&mut v1::Attachment> {
        let mut all = Vec::from_iter(&mut job.book);
        if let Some(opponent) = &mut job.opponent {
            if let Some(club) = &mut opponent.club {
                all.extend(club.model.iter_mut().chain(&mut club.repertoire));
            }
            if let Some(opponent::Kind::Network(network)) = &mut opponent.kind {
                all.push(network);
            }
        }
        all
    }

    fn encode(&self) -> v1::PlayJob {
        self.job.clone()
    }

    fn decode(&self, v1::PlayResult { games, fault }: v1::PlayResult) -> Result<Self::Output> {
        let missing = self.rounds().len().checked_sub(games.len()).ok_or_else(misfit)?;
        if (missing == 0) != fault.is_empty() {
            return Err(misfit());
        }
        let games =
            self.games(self.rounds(), &games).ok_or_else(|| message!("result-unruly-game"))?;
        Ok((games, (!fault.is_empty()).then(|| plain(&fault))))
    }
}

/// A worker's account of an engine's fault, made fit for a terminal.
pub(crate) fn plain(fault: &str) -> Message {
    Message::Text(fault.chars().take(4000).map(|c| if c.is_control() { ' ' } else { c }).collect())
}

impl TryFrom<&v1::PlayJob> for PlayTask {
    type Error = Message;

    fn try_from(job: &v1::PlayJob) -> Result<PlayTask> {
        let book = job.book.as_ref().and_then(|book| DeviceBook::from_bytes(&book.content));
        let book = book.filter(|_| job.rules == RULES).ok_or_else(unreadable)?;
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
    pub fn new(engine: v1::Engine, effort: Effort) -> v1::EnginePlayer {
        let effort = match effort {
            Effort::Nodes(nodes) => engine_player::Effort::Nodes(nodes),
            Effort::Depth(depth) => engine_player::Effort::Depth(depth),
        };
        v1::EnginePlayer { engine: Some(engine), effort: Some(effort) }
    }

    /// The reverse of [`new`](Self::new).
    pub fn parts(&self) -> Result<(&v1::Engine, Effort)> {
        let effort = self.effort.and_then(|effort| match effort {
            engine_player::Effort::Nodes(nodes @ 1..) => Some(Effort::Nodes(nodes)),
            engine_player::Effort::Depth(depth @ 1..) => Some(Effort::Depth(depth)),
            _ => None,
        });
        self.engine.as_ref().zip(effort).ok_or_else(unreadable)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{JobId, Task, v1::job_result};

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
        let games = answer(&[(&[e4, e5], &[40])]).unwrap().0;
        assert_eq!(games[0].line.to_string(), "1. e4 e5");
        assert_eq!(answer(&[]).unwrap_err(), misfit());
        for wrong in [
            (&[e4, e4][..], &[40][..]),
            (&[e4, e5, d4], &[40]),
            (&[e4, e5], &[0]),
            (&[e4, e5 + (1 << 16)], &[40]),
        ] {
            assert!(
                answer(&[wrong]).unwrap_err().to_string().contains("breaks the rules"),
                "{wrong:?}"
            );
        }
    }
}
