//! The gRPC door: which services there are, and who may call each.

use std::time::Duration;

use axum::{
    Router,
    extract::Request,
    middleware::{self, Next},
};
use tabiya_proto::v1::{
    explorer_server::ExplorerServer, runs_server::RunsServer, work_server::WorkServer,
};
use tonic::{Status, service::Routes};

use super::{
    Access, Daemon, MAX_REQUEST, explorer, runs_service::RunsService, work_service::WorkService,
};
use crate::error::Result;

pub fn routes(daemon: &Daemon, lease: Duration) -> Result<Router> {
    let reflection = || {
        tonic_reflection::server::Builder::configure()
            .register_encoded_file_descriptor_set(tabiya_proto::DESCRIPTORS)
            .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
    };
    let runs = RunsServer::new(RunsService(daemon.clone())).max_decoding_message_size(MAX_REQUEST);
    let routes = Routes::new(tonic_health::server::health_reporter().1)
        .add_service(reflection().build_v1().expect("the descriptors are valid"))
        .add_service(reflection().build_v1alpha().expect("the descriptors are valid"))
        .add_service(WorkServer::new(WorkService { hub: daemon.hub.clone(), lease }))
        .add_service(ExplorerServer::new(explorer::grpc::Service(daemon.store.clone())))
        .add_service(runs);

    let daemon = daemon.clone();
    let guard = middleware::from_fn(move |mut request: Request, next: Next| {
        let admitted = admit(&daemon, &mut request);
        async move {
            match admitted {
                Ok(()) => next.run(request).await,
                Err(error) => Status::from(error).into_http(),
            }
        }
    });
    Ok(routes.into_axum_router().layer(guard))
}

/// Methods that need more than reading check that themselves.
fn admit(daemon: &Daemon, request: &mut Request) -> Result<()> {
    daemon.authoriser.check_site(request)?;
    let needed = match request.uri().path().split('/').nth(1) {
        Some("grpc.health.v1.Health") => return Ok(()),
        Some("tabiya.v1.Work") => Access::Work,
        _ => Access::Read,
    };
    let caller = daemon.authoriser.identify(request)?.require(needed)?;
    request.extensions_mut().insert(caller);
    Ok(())
}
