//! Tells from the client's error what went wrong.

use std::error::Error;
use std::io::{self, ErrorKind};

use kube::client::AuthError;
use rustls::{AlertDescription, CertificateError};

/// Whether the connection was lost, as opposed to never made or refused.
pub fn is_dropped(error: &kube::Error) -> bool {
    for cause in chain(error) {
        if cause.downcast_ref().is_some_and(hyper::Error::is_incomplete_message) {
            return true;
        }
        let kind = cause.downcast_ref().map(io::Error::kind);
        if matches!(kind, Some(ErrorKind::ConnectionReset | ErrorKind::UnexpectedEof | ErrorKind::BrokenPipe)) {
            return true;
        }
    }
    false
}

/// The innermost cause, unless that is obscure or would quote a credential.
pub fn describe(error: &kube::Error) -> String {
    let mut innermost = String::new();
    for cause in chain(error) {
        match cause.downcast_ref() {
            Some(AuthError::AuthExecRun { out, .. }) => return format!("its auth provider failed ({})", out.status),
            Some(AuthError::InvalidBearerToken(_)) => return "its token has a character that no header may".to_owned(),
            _ => {}
        }
        if let Some(reason) = cause.downcast_ref().and_then(tls_reason) {
            return reason.to_owned();
        }
        innermost = cause.to_string();
    }
    innermost
}

fn tls_reason(error: &rustls::Error) -> Option<&'static str> {
    match error {
        rustls::Error::InvalidCertificate(CertificateError::UnknownIssuer | CertificateError::BadSignature) => Some(
            "its certificate is signed by no authority that is trusted; \
             the kubeconfig's certificate-authority must hold the signer's certificate, not the server's own",
        ),
        // rustls has no variant for this reason, and passes on that of webpki.
        rustls::Error::InvalidCertificate(other) if format!("{other:?}").contains("CaUsedAsEndEntity") => Some(
            "its certificate is marked as an authority's (CA:TRUE), which kubectl accepts from a server and nodefit \
             cannot; give the server one with CA:FALSE, or check a dump that kubectl makes",
        ),
        rustls::Error::AlertReceived(AlertDescription::DecryptError) => {
            Some("it refused the handshake; the client's key may not be that of the client's certificate")
        }
        _ => None,
    }
}

/// The error and its causes, the outermost first.
fn chain(error: &kube::Error) -> Vec<&(dyn Error + 'static)> {
    let mut chain = Vec::new();
    let mut next: Option<&(dyn Error + 'static)> = Some(error);
    while let Some(error) = next {
        chain.push(error);
        // The `source` of an I/O error skips the error that it wraps.
        next = match error.downcast_ref().and_then(io::Error::get_ref) {
            Some(wrapped) => Some(wrapped),
            None => error.source(),
        };
    }
    chain
}
