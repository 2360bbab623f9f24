//! A real `redis-server`.

use std::{net::TcpListener, path::Path, process::Command};

use super::{Process, wait_until};

/// One server, on a free port.
pub struct Redis {
    /// Its `host:port`.
    pub address: String,
    _process: Process,
}

impl Redis {
    /// Starts one that keeps its data in `folder`, so that the next one there has it.
    pub fn start(folder: &Path, args: &[&str]) -> Redis {
        Redis::listen("--port", folder, args)
    }

    /// Starts one that speaks only TLS.
    pub fn start_tls(folder: &Path, args: &[&str]) -> Redis {
        let fixed = ["--port", "0", "--tls-auth-clients", "no"];
        Redis::listen("--tls-port", folder, &[&fixed, args].concat())
    }

    fn listen(port_flag: &str, folder: &Path, args: &[&str]) -> Redis {
        std::fs::create_dir_all(folder).unwrap();
        // Another process may take the port in the meantime.
        for _ in 0..5 {
            let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
            let mut command = Command::new("redis-server");
            command.args(["--bind", "127.0.0.1", "--save", "", "--appendonly", "yes"]).args(args);
            command.args([port_flag, &address.port().to_string(), "--dir"]).arg(folder);
            let mut process = Process::start(&mut command);
            wait_until("Redis is ready", || {
                process.output().contains("Ready to accept") || !process.is_running()
            });
            if process.is_running() {
                return Redis { address: address.to_string(), _process: process };
            }
            eprintln!("{}", process.output());
        }
        panic!("redis-server does not start");
    }

    /// What `redis-cli` prints for a command.
    pub fn ask(&self, command: &[&str]) -> String {
        let url = format!("redis://{}", self.address);
        let output = Command::new("redis-cli").args(["-u", &url]).args(command).output().unwrap();
        String::from_utf8(output.stdout).unwrap().trim().into()
    }
}
