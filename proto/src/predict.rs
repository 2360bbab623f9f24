//! A network's or a device's moves as a job.

use tabiya_shared::{
    line::Line, message, message::Message, packed_move::PackedMove, people::Policy, position,
    shakmaty::Move,
};

use crate::{
    JobKind, Needs, Result, misfit,
    play::plain,
    search::{legal, replay, unpack},
    unreadable,
    v1::{self, predict_job::Player},
};

/// Asks what one player would do at the end of some lines.
pub struct PredictTask {
    pub player: Player,
    pub lines: Vec<Line>,
}

impl JobKind for PredictTask {
    type Job = v1::PredictJob;
    type Reply = v1::PredictResult;
    /// A policy for each line, or the device's fault, which trying again could hide.
    type Output = Result<Vec<Policy>>;

    fn needs(job: &v1::PredictJob) -> Needs {
        Needs::Devices(match &job.player {
            Some(Player::Device(device)) => Vec::from_iter(device.engine.clone()),
            Some(Player::Network(_)) | None => Vec::new(),
        })
    }

    fn attachments(job: &mut v1::PredictJob) -> Vec<&mut v1::Attachment> {
        match &mut job.player {
            Some(Player::Network(network)) => vec![network],
            Some(Player::Device(_)) | None => Vec::new(),
        }
    }

    fn encode(&self) -> v1::PredictJob {
        let line = |line: &Line| v1::MoveLine {
            fen: position::fen(&line.start),
            moves: line.moves.iter().copied().map(code).collect(),
        };
        let lines = self.lines.iter().map(line).collect();
        v1::PredictJob { player: Some(self.player.clone()), lines }
    }

    fn decode(&self, result: v1::PredictResult) -> Result<Self::Output> {
        if !result.fault.is_empty() {
            return Ok(Err(plain(&result.fault)));
        }
        if result.predictions.len() != self.lines.len() {
            return Err(misfit());
        }
        let policies = result.predictions.iter().zip(&self.lines);
        policies.map(|(prediction, line)| prediction.policy(line)).collect::<Result<_, _>>().map(Ok)
    }
}

impl TryFrom<&v1::PredictJob> for PredictTask {
    type Error = Message;

    fn try_from(job: &v1::PredictJob) -> Result<PredictTask> {
        let read = |sent: &v1::MoveLine| {
            let start = position::parse_fen(&sent.fen)?;
            Ok::<_, Message>(Line { moves: replay(&start, &sent.moves)?, start })
        };
        let player = job.player.clone().ok_or_else(unreadable)?;
        Ok(PredictTask { player, lines: job.lines.iter().map(read).collect::<Result<_, _>>()? })
    }
}

impl v1::Prediction {
    /// Its moves at the end of `line`, if they are legal and their shares are probabilities.
    pub fn policy(&self, line: &Line) -> Result<Policy> {
        let is_share = |share: &f32| (0.0..=1.0).contains(share);
        if self.moves.len() != self.shares.len() || !self.shares.iter().all(is_share) {
            return Err(message!("result-bad-shares"));
        }
        let position = line.end();
        let moves = self.moves.iter().zip(&self.shares);
        moves.map(|(&code, &share)| Ok((legal(&position, unpack(code)?)?, share.into()))).collect()
    }
}

impl FromIterator<(Move, f32)> for v1::Prediction {
    fn from_iter<I: IntoIterator<Item = (Move, f32)>>(policy: I) -> v1::Prediction {
        let (moves, shares) = policy.into_iter().map(|(play, share)| (code(play), share)).unzip();
        v1::Prediction { moves, shares }
    }
}

fn code(play: Move) -> u32 {
    PackedMove::from(play).0.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wrong_answer_is_refused() {
        let network = Player::Network(v1::Attachment::new(vec![1]));
        let task = PredictTask { player: network, lines: vec!["e4".parse().unwrap()] };
        let answer = |moves: &[u32], shares: &[f32]| {
            let predictions = vec![v1::Prediction { moves: moves.into(), shares: shares.into() }];
            let result = v1::PredictResult { predictions, fault: String::new() };
            task.decode(result)
        };
        let (e4, e5) = (0x031C, 0x0D24);
        assert_eq!(answer(&[e5], &[0.5]).unwrap().unwrap()[0][0].1, 0.5);
        assert!(answer(&[e4], &[0.5]).unwrap_err().to_string().contains("illegal"));
        for shares in [&[f32::NAN][..], &[1.5], &[]] {
            assert!(answer(&[e5], shares).unwrap_err().to_string().contains("no probabilities"));
        }
    }
}
