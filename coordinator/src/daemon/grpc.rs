//! The gRPC door: which services there are, and who may call each.

use std::{future::ready, time::Duration};

use axum::{Router, body::Body, extract::Request, middleware};
use tabiya_proto::v1::{
    explorer_server::ExplorerServer, runs_server::RunsServer, work_server::WorkServer,
};
use tonic::{Status, service::Routes};

use super::{Access, Daemon, MAX_REQUEST, access, work_service::WorkService};
use crate::error::Result;

pub fn routes(daemon: &Daemon, lease: Duration) -> Router {
    let reflection = || {
        tonic_reflection::server::Builder::configure()
            .register_encoded_file_descriptor_set(tabiya_proto::DESCRIPTORS)
            .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
    };
    let runs = RunsServer::new(daemon.clone()).max_decoding_message_size(MAX_REQUEST);
    let routes = Routes::new(tonic_health::server::health_reporter().1)
        .add_service(reflection().build_v1().expect("the descriptors are valid"))
        .add_service(reflection().build_v1alpha().expect("the descriptors are valid"))
        .add_service(WorkServer::new(WorkService { hub: daemon.hub.clone(), lease }))
        .add_service(ExplorerServer::new(daemon.store.clone()))
        .add_service(runs);

    let daemon = daemon.clone();
    let guard = middleware::map_request(move |request: Request| {
        ready(admit(&daemon, request).map_err(|error| Status::from(error).into_http::<Body>()))
    });
    routes.into_axum_router().layer(guard)
}

/// Methods that need more than reading check that themselves.
fn admit(daemon: &Daemon, mut request: Request) -> Result<Request> {
    access::check_site(&request)?;
    let needed = match request.uri().path().split('/').nth(1) {
        Some("grpc.health.v1.Health") => return Ok(request),
        Some("tabiya.v1.Work") => Access::Work,
        _ => Access::Read,
    };
    let caller = daemon.authoriser.identify(&request)?.require(needed)?;
    request.extensions_mut().insert(caller);
    Ok(request)
}
