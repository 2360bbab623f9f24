//! What a user should know of a Stockfish: whether its centipawns are those of release 15.1, on
//! which Tabiya's defaults rest, and whether it suits this CPU, as nearly all of a build is its time.

use tabiya_shared::{message, message::Message};

use crate::conversation::Conversation;

pub fn remark_on(engine: &mut Conversation, name: &str) -> Result<(), Message> {
    if is_before_normalisation(name) {
        tracing::warn!(
            "{name} gives larger scores than Stockfish 15.1 and later do, so a threshold in \
             centipawns is stricter than the manual says; use a newer release"
        );
    }
    if !name.starts_with("Stockfish") || !cpu_has_avx2() {
        return Ok(());
    }
    // The command has no closing word of its own, and old releases only say that it is unknown.
    engine.send("compiler");
    let mut is_slow = false;
    engine.ask("isready", "readyok", |line| is_slow |= lacks_avx2(&line))?;
    if is_slow {
        let remark = message!("engine-without-avx2", name);
        tracing::info!("{remark}");
    }
    Ok(())
}

/// A development build of those years has its date, in six digits, in place of a release.
fn is_before_normalisation(name: &str) -> bool {
    let release = name.strip_prefix("Stockfish ").and_then(|rest| rest.split(' ').next());
    release.is_some_and(|release| release.len() < 6 && release.parse().is_ok_and(|n: f64| n < 15.1))
}

fn cpu_has_avx2() -> bool {
    #[cfg(target_arch = "x86_64")]
    return is_x86_feature_detected!("avx2");
    #[cfg(not(target_arch = "x86_64"))]
    false
}

/// Whether a line of the answer to `compiler` lists the instruction sets, and AVX2 is not one.
fn lacks_avx2(line: &str) -> bool {
    line.starts_with("Compilation settings") && !line.contains("AVX2")
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_name_tells_the_release() {
        let is_old = |release| super::is_before_normalisation(&format!("Stockfish {release}"));
        assert!(["11 64 POPCNT", "14.1", "15"].into_iter().all(is_old));
        assert!(!["15.1", "16", "17.1", "dev-20240101-abcdef", "010123"].into_iter().any(is_old));
    }

    #[test]
    fn only_the_line_of_settings_decides() {
        for (line, is_slow) in [
            ("Compilation settings include:  64bit SSE2", true),
            ("Compilation settings       : 64bit SSE41 SSSE3 SSE2 POPCNT", true),
            ("Compilation settings       : 64bit BMI2 AVX2 SSE41 SSSE3 SSE2 POPCNT", false),
            ("Compilation architecture   : x86-64-bmi2", false),
            ("Unknown command: compiler", false),
        ] {
            assert_eq!(super::lacks_avx2(line), is_slow, "{line}");
        }
    }
}
