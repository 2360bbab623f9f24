//! Looking many positions up in a store's games, as a job.

use bytes::Bytes;
use shakmaty::{CastlingMode, Chess, EnPassantMode, Position, packed::PackedSetup};
use tabiya_shared::{
    games::{self, Counts, Filter, Folded, Index, MoveCounts, Tally},
    message,
    packed_move::PackedMove,
};

use crate::{
    Description, JobKind, Needs, Result, Slot,
    kind::{from_json, to_json},
    misfit, unreadable, v1,
};

/// No sum over a store's games comes near this, and many such still add up in 64 bits.
const MAX_SUM: u64 = 1 << 52;

/// Counts the games that reach each position.
pub struct LookUp {
    pub indexes: Vec<v1::Attachment>,
    pub filter: Filter,
    pub positions: Vec<Chess>,
}

impl JobKind for LookUp {
    type Job = v1::LookUpJob;
    type Reply = v1::LookUpResult;
    type Output = Vec<Counts>;

    fn describe(_: &v1::LookUpJob) -> Description {
        Description { name: message!("job-look-up"), needs: Needs::Nothing }
    }

    fn attachments(job: &mut v1::LookUpJob) -> Vec<&mut v1::Attachment> {
        job.indexes.iter_mut().collect()
    }

    fn encode(&self) -> v1::LookUpJob {
        v1::LookUpJob {
            indexes: self.indexes.clone(),
            filter: to_json(&self.filter),
            positions: self.positions.iter().map(pack).collect(),
        }
    }

    fn run(job: &v1::LookUpJob, _: &mut dyn Slot) -> Result<v1::LookUpResult> {
        let filter: Filter = from_json(&job.filter).ok_or_else(unreadable)?;
        let indexes = job.indexes.iter().map(|index| Index::open(index.content.clone()).ok());
        let indexes: Vec<_> = indexes.collect::<Option<_>>().ok_or_else(unreadable)?;
        let mut numbers = Vec::new();
        for packed in &job.positions {
            let counts = games::count(&indexes, &unpack(packed).ok_or_else(unreadable)?, &filter);
            numbers.push(counts.moves.len() as u64);
            write_games(&counts.games, &mut numbers);
            for MoveCounts { play, games } in counts.moves {
                numbers.push(PackedMove::from(play).0.into());
                write_games(&games, &mut numbers);
            }
        }
        Ok(v1::LookUpResult { numbers })
    }

    fn decode(&self, reply: v1::LookUpResult) -> Result<Vec<Counts>> {
        let mut numbers = reply.numbers.into_iter();
        let all = self.positions.iter().map(|at| read_counts(at, &mut numbers));
        all.collect::<Option<_>>().filter(|_| numbers.len() == 0).ok_or_else(misfit)
    }
}

fn pack(position: &Chess) -> Bytes {
    let packed = PackedSetup::pack_standard_normalized(&position.to_setup(EnPassantMode::Legal));
    Bytes::copy_from_slice(packed.expect("a legal position can be packed").as_bytes())
}

fn unpack(bytes: &[u8]) -> Option<Chess> {
    let setup = PackedSetup::try_from_bytes(bytes).ok()?.unpack_standard().ok()?;
    setup.position(CastlingMode::Standard).ok()
}

fn read_counts(position: &Chess, numbers: &mut impl Iterator<Item = u64>) -> Option<Counts> {
    let (count, games) = (numbers.next()?, read_games(numbers)?);
    let mut next_move = || {
        let play = PackedMove(numbers.next()?.try_into().ok()?).to_move(position)?;
        Some(MoveCounts { play, games: read_games(numbers)? })
    };
    Some(Counts { games, moves: (0..count).map(|_| next_move()).collect::<Option<_>>()? })
}

fn read_games(numbers: &mut impl Iterator<Item = u64>) -> Option<Folded> {
    let (mut folded, present) = (Folded::default(), numbers.next()?);
    let mut next = || numbers.next().filter(|&sum| sum < MAX_SUM);
    for (tally, _) in folded.0.iter_mut().zip(0..).filter(|(_, fold)| present >> fold & 1 == 1) {
        let (white, draws, black) = (next()?, next()?, next()?);
        let (rated, rating_sum, expected_milli) = (next()?, next()?, next()?);
        *tally = Tally { white, draws, black, rated, rating_sum, expected_milli };
    }
    Some(folded)
}

fn write_games(games: &Folded, numbers: &mut Vec<u64>) {
    let present = games.0.iter().zip(0..).filter(|(tally, _)| tally.games() > 0);
    numbers.push(present.clone().map(|(_, fold)| 1_u64 << fold).sum());
    for (&Tally { white, draws, black, rated, rating_sum, expected_milli }, _) in present {
        numbers.extend([white, draws, black, rated, rating_sum, expected_milli]);
    }
}

#[cfg(test)]
mod tests {
    use tabiya_shared::{games::GameCounts, line::Line};

    use super::*;

    #[test]
    fn positions_and_their_counts_survive_the_trip_and_wrong_counts_are_refused() {
        let index = Index::from_pgn(b"1. e4 a6 2. e5 d5 3. exd6 1-0  1. e4 c5 0-1  1. d4 1/2-1/2");
        let end = |moves: &str| moves.parse::<Line>().unwrap().end();
        let positions = ["", "e4 a6 e5 d5", "d4", "h4"].map(end).to_vec();
        let right: Vec<_> = positions.iter().map(|at| index.counts(at)).collect();
        let indexes = vec![v1::Attachment::new(index.into_bytes())];
        let task = LookUp { indexes, filter: Filter::default(), positions };
        let result = LookUp::run(&task.encode(), &mut ()).unwrap();
        let output = |result| task.decode(result);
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
