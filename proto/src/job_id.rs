//! A job's name in queues, messages and logs.

use std::{fmt, str::FromStr};

use prost::Message;
use tonic::Status;

use crate::v1::Job;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct JobId(pub u128);

impl JobId {
    /// The hash of the job's input, so equal jobs have one id.
    pub fn of(job: &Job) -> JobId {
        let hash = blake3::hash(&job.outline().encode_to_vec());
        JobId(u128::from_be_bytes(std::array::from_fn(|index| hash.as_bytes()[index])))
    }
}

impl fmt::Display for JobId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", self.0)
    }
}

impl FromStr for JobId {
    type Err = Status;

    fn from_str(text: &str) -> Result<JobId, Status> {
        let id = u128::from_str_radix(text, 16).map(JobId);
        id.map_err(|_| Status::invalid_argument("a job's id is 32 hexadecimal digits"))
    }
}
