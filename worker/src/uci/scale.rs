//! Stockfish's centipawns changed their meaning in release 15.1, on which Tabiya's defaults rest.

/// Tells the user if the engine is a Stockfish from before then.
pub fn remark_on(name: &str) {
    if is_before_normalisation(name) {
        tracing::warn!(
            "{name} gives larger scores than Stockfish 15.1 and later do, so a threshold in \
             centipawns is stricter than the manual says; use a newer release"
        );
    }
}

/// A development build of those years has its date, in six digits, in place of a release.
fn is_before_normalisation(name: &str) -> bool {
    let release = name.strip_prefix("Stockfish ").and_then(|rest| rest.split(' ').next());
    release.is_some_and(|release| release.len() < 6 && release.parse().is_ok_and(|n: f64| n < 15.1))
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_name_tells_the_release() {
        let is_old = |release| super::is_before_normalisation(&format!("Stockfish {release}"));
        assert!(["11 64 POPCNT", "14.1", "15"].into_iter().all(is_old));
        assert!(!["15.1", "16", "17.1", "dev-20240101-abcdef", "010123"].into_iter().any(is_old));
    }
}
