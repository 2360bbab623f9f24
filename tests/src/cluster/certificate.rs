//! Certificates for TLS on loopback.

use std::process::Command;

use crate::Sandbox;

/// Writes `NAME.pem` and `NAME.key`, self-signed for 127.0.0.1, and gives their paths.
pub fn certificate(sandbox: &Sandbox, name: &str) -> [String; 2] {
    let [cert, key] =
        ["pem", "key"].map(|end| sandbox.path(&format!("{name}.{end}")).display().to_string());
    let request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test \
                   -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE";
    let made = Command::new("openssl")
        .args(request.split(' '))
        .args(["-out", &cert, "-keyout", &key])
        .output();
    assert!(made.unwrap().status.success());
    [cert, key]
}
