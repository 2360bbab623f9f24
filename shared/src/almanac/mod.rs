//! The almanac: the instructions that score best against the replies that people play.
