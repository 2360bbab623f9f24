//! Looking many positions up in a store's games, as a job.

use bytes::Bytes;
use shakmaty::{CastlingMode, Chess, EnPassantMode, Position, packed::PackedSetup};
use tabiya_shared::{
    games::{Counts, Filter, Folded, MoveCounts, Tally},
    packed_move::PackedMove,
};

use crate::{
    Malformed, Task, json,
    v1::{self, job, job_result},
};

/// No sum over a store's games comes near this, and many such still add up in 64 bits.
const MAX_SUM: u64 = 1 << 52;

/// Counts the games that reach each position.
#[derive(Clone, Debug)]
pub struct LookUp {
    /// The bytes of the indexes.
    pub indexes: Vec<v1::Attachment>,
    /// Which of their games count.
    pub filter: Filter,
    /// The positions.
    pub positions: Vec<Chess>,
}

impl Task for LookUp {
    type Output = Vec<Counts>;

    fn job(&self) -> v1::Job {
        let pack = |position: &Chess| {
            let packed =
                PackedSetup::pack_standard_normalized(&position.to_setup(EnPassantMode::Legal));
            Bytes::copy_from_slice(packed.expect("a legal position can be packed").as_bytes())
        };
        let job = v1::LookUpJob {
            indexes: self.indexes.clone(),
            filter: json::write(&self.filter),
            positions: self.positions.iter().map(pack).collect(),
        };
        v1::Job { kind: Some(job::Kind::LookUp(job)) }
    }

    fn output(&self, result: v1::JobResult) -> Result<Vec<Counts>, Malformed> {
        let Some(job_result::Kind::LookUp(result)) = result.kind else {
            return Err(Malformed("the result is not a look-up's".into()));
        };
        let mut numbers = result.numbers.into_iter();
        let all = self.positions.iter().map(|at| counts(at, &mut numbers)).collect::<Option<_>>();
        all.filter(|_| numbers.len() == 0)
            .ok_or_else(|| Malformed("the counts do not fit the positions".into()))
    }
}

fn counts(position: &Chess, numbers: &mut impl Iterator<Item = u64>) -> Option<Counts> {
    let (count, games) = (numbers.next()?, folded(numbers)?);
    let mut next_move = || {
        let play = PackedMove(numbers.next()?.try_into().ok()?).to_move(position)?;
        Some(MoveCounts { play, games: folded(numbers)? })
    };
    Some(Counts { games, moves: (0..count).map(|_| next_move()).collect::<Option<_>>()? })
}

fn folded(numbers: &mut impl Iterator<Item = u64>) -> Option<Folded> {
    let (mut folded, present) = (Folded::default(), numbers.next()?);
    let mut next = || numbers.next().filter(|&sum| sum < MAX_SUM);
    for (tally, _) in folded.0.iter_mut().zip(0..).filter(|(_, fold)| present >> fold & 1 == 1) {
        let (white, draws, black) = (next()?, next()?, next()?);
        let (rated, rating_sum, expected_milli) = (next()?, next()?, next()?);
        *tally = Tally { white, draws, black, rated, rating_sum, expected_milli };
    }
    Some(folded)
}

impl TryFrom<&v1::LookUpJob> for LookUp {
    type Error = Malformed;

    fn try_from(job: &v1::LookUpJob) -> Result<LookUp, Malformed> {
        let unpack = |bytes: &Bytes| {
            let setup = PackedSetup::try_from_bytes(bytes).ok()?.unpack_standard().ok()?;
            setup.position(CastlingMode::Standard).ok()
        };
        let positions = job.positions.iter().map(unpack).collect::<Option<_>>();
        let positions = positions.ok_or_else(|| Malformed("a position is not legal".into()))?;
        Ok(LookUp { indexes: job.indexes.clone(), filter: json::read(&job.filter)?, positions })
    }
}

impl FromIterator<Counts> for v1::LookUpResult {
    fn from_iter<I: IntoIterator<Item = Counts>>(all: I) -> v1::LookUpResult {
        let mut numbers = Vec::new();
        let mut add = |before: &[u64], games: &Folded| {
            let present = games.0.iter().zip(0..).filter(|(tally, _)| tally.games() > 0);
            numbers.extend(before);
            numbers.push(present.clone().map(|(_, fold)| 1_u64 << fold).sum());
            for (&Tally { white, draws, black, rated, rating_sum, expected_milli }, _) in present {
                numbers.extend([white, draws, black, rated, rating_sum, expected_milli]);
            }
        };
        for Counts { games, moves } in all {
            add(&[moves.len() as u64], &games);
            moves.iter().for_each(|m| add(&[PackedMove::from(m.play).0.into()], &m.games));
        }
        v1::LookUpResult { numbers }
    }
}

#[cfg(test)]
mod tests {
    use tabiya_shared::{
        games::{GameCounts, Index},
        line::Line,
    };

    use super::*;

    #[test]
    fn positions_and_their_counts_survive_the_trip_and_wrong_counts_are_refused() {
        let index = Index::from_pgn(b"1. e4 a6 2. e5 d5 3. exd6 1-0  1. e4 c5 0-1  1. d4 1/2-1/2");
        let end = |moves: &str| moves.parse::<Line>().unwrap().end();
        let positions = ["", "e4 a6 e5 d5", "d4", "h4"].map(end).to_vec();
        let task = LookUp { indexes: Vec::new(), filter: Filter::default(), positions };
        let Some(job::Kind::LookUp(job)) = task.job().kind else { panic!("another kind of job") };
        let sent = LookUp::try_from(&job).unwrap().positions;
        let result: v1::LookUpResult = sent.iter().map(|at| index.counts(at)).collect();
        let output =
            |result| task.output(v1::JobResult { kind: Some(job_result::Kind::LookUp(result)) });
        let right: Vec<_> = task.positions.iter().map(|at| index.counts(at)).collect();
        assert_eq!(output(result.clone()), Ok(right));

        let faults: [fn(&mut Vec<u64>); 4] = [
            |numbers| numbers.push(0),
            |numbers| _ = numbers.pop(),
            |numbers| numbers[0] = u64::MAX,
            |numbers| numbers[2] = u64::MAX,
        ];
        for fault in faults {
            let mut wrong = result.clone();
            fault(&mut wrong.numbers);
            assert!(output(wrong).is_err());
        }
    }
}
