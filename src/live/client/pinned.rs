//! Connects to a server whose certificate is itself the kubeconfig's authority. kubectl accepts that, and rustls
//! does not.

use std::sync::Arc;

use hyper_rustls::{FixedServerNameResolver, HttpsConnectorBuilder};
use hyper_util::client::legacy;
use hyper_util::rt::TokioExecutor;
use kube::client::ConfigExt;
use kube::{Client, Config, Error};
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{
    WebPkiSupportedAlgorithms, {self},
};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::{CertificateError, DigitallySignedStruct, SignatureScheme};
use tower::{BoxError, ServiceBuilder};

/// Whether rustls refused such a server. It gives this reason only for a certificate that is in date.
pub fn is_needed(error: &Error) -> bool {
    format!("{error:?}").contains("CaUsedAsEndEntity")
}

pub fn client(config: &Config) -> Result<Client, Error> {
    let mut tls = config.rustls_client_config()?;
    let algorithms = tls.crypto_provider().signature_verification_algorithms;
    let certificates = config.root_cert.clone().unwrap_or_default();
    tls.dangerous().set_certificate_verifier(Arc::new(Pinned { certificates, algorithms }));
    let mut connector = HttpsConnectorBuilder::new().with_tls_config(tls).https_only();
    if let Some(name) = config.tls_server_name.clone().and_then(|name| name.try_into().ok()) {
        connector = connector.with_server_name_resolver(FixedServerNameResolver::new(name));
    }
    let service = ServiceBuilder::new()
        .layer(config.base_uri_layer())
        .option_layer(config.auth_layer()?)
        .layer(config.extra_headers_layer()?)
        .map_err(BoxError::from)
        .service(legacy::Client::builder(TokioExecutor::new()).build(connector.enable_http1().build()));
    Ok(Client::new(service, &config.default_namespace))
}

/// Accepts only the kubeconfig's own certificates, for the names in them, from a server that has the key.
#[derive(Debug)]
struct Pinned {
    certificates: Vec<Vec<u8>>,
    algorithms: WebPkiSupportedAlgorithms,
}

impl ServerCertVerifier for Pinned {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer,
        _: &[CertificateDer],
        name: &ServerName,
        _: &[u8],
        _: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        if !self.certificates.iter().any(|known| **known == **certificate) {
            return Err(CertificateError::UnknownIssuer.into());
        }
        rustls::client::verify_server_name(&certificate.try_into()?, name)?;
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        crypto::verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        crypto::verify_tls13_signature(message, certificate, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
