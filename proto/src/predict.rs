//! A network's or a device's moves as a job.

use tabiya_shared::{
    line::Line,
    optimiser::Policy,
    packed_move::PackedMove,
    position,
    shakmaty::{Move, Position},
};

use crate::{
    Malformed, Task,
    play::plain,
    search::{legal, parse_epd, unpack},
    v1::{self, job, job_result, predict_job::Player},
};

/// Asks what one player would do at the end of some lines.
#[derive(Clone, Debug)]
pub struct PredictTask {
    player: Player,
    lines: Vec<Line>,
}

impl PredictTask {
    /// The task of asking `player` about `lines`.
    pub fn new(player: Player, lines: Vec<Line>) -> PredictTask {
        PredictTask { player, lines }
    }

    /// Who is asked.
    pub fn player(&self) -> &Player {
        &self.player
    }

    /// What it is asked about.
    pub fn lines(&self) -> &[Line] {
        &self.lines
    }
}

impl Task for PredictTask {
    /// A policy for each line, or the device's fault, which trying again could hide.
    type Output = Result<Vec<Policy>, String>;

    fn job(&self) -> v1::Job {
        let line = |line: &Line| v1::MoveLine {
            fen: position::fen(&line.start),
            moves: line.moves.iter().copied().map(code).collect(),
        };
        let lines = self.lines.iter().map(line).collect();
        let job = v1::PredictJob { player: Some(self.player.clone()), lines };
        v1::Job { kind: Some(job::Kind::Predict(job)) }
    }

    fn output(&self, result: v1::JobResult) -> Result<Self::Output, Malformed> {
        let Some(job_result::Kind::Predict(result)) = result.kind else {
            return Err(Malformed("the result holds no predictions".into()));
        };
        if !result.fault.is_empty() {
            return Ok(Err(plain(&result.fault)));
        }
        if result.predictions.len() != self.lines.len() {
            let (given, due) = (result.predictions.len(), self.lines.len());
            return Err(Malformed(format!("{given} predictions where {due} are due")));
        }
        let policies = result.predictions.iter().zip(&self.lines);
        policies.map(|(prediction, line)| prediction.policy(line)).collect::<Result<_, _>>().map(Ok)
    }
}

impl TryFrom<&v1::PredictJob> for PredictTask {
    type Error = Malformed;

    fn try_from(job: &v1::PredictJob) -> Result<PredictTask, Malformed> {
        let read = |sent: &v1::MoveLine| {
            let mut line = Line::at(parse_epd(&sent.fen)?);
            let mut position = line.start.clone();
            for &code in &sent.moves {
                let play = legal(&position, unpack(code)?)?;
                position.play_unchecked(play);
                line.moves.push(play);
            }
            Ok(line)
        };
        let player = job.player.clone().ok_or_else(|| Malformed("a player is missing".into()))?;
        Ok(PredictTask { player, lines: job.lines.iter().map(read).collect::<Result<_, _>>()? })
    }
}

impl v1::Prediction {
    /// Its moves at the end of `line`, if they are legal and their shares are probabilities.
    pub fn policy(&self, line: &Line) -> Result<Policy, Malformed> {
        let is_share = |share: &f32| (0.0..=1.0).contains(share);
        if self.moves.len() != self.shares.len() || !self.shares.iter().all(is_share) {
            return Err(Malformed("a prediction's shares are no probabilities".into()));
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
        let task = PredictTask::new(network, vec!["e4".parse().unwrap()]);
        let answer = |moves: &[u32], shares: &[f32]| {
            let predictions = vec![v1::Prediction { moves: moves.into(), shares: shares.into() }];
            let result = v1::PredictResult { predictions, fault: String::new() };
            task.output(v1::JobResult { kind: Some(job_result::Kind::Predict(result)) })
        };
        let (e4, e5) = (0x031C, 0x0D24);
        assert_eq!(answer(&[e5], &[0.5]).unwrap().unwrap()[0][0].1, 0.5);
        assert!(answer(&[e4], &[0.5]).unwrap_err().0.contains("illegal"));
        for shares in [&[f32::NAN][..], &[1.5], &[]] {
            assert!(answer(&[e5], shares).unwrap_err().0.contains("no probabilities"));
        }
    }
}
