//! Whether Stockfish was compiled for this CPU. Nearly all of a build is its time.

use tabiya_shared::{message, message::Message};

use crate::conversation::Conversation;

/// Tells the user if the engine leaves the CPU's wide vector instructions unused.
pub fn remark_on(engine: &mut Conversation, name: &str) -> Result<(), Message> {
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
