//! Lets a client certificate of X.509 version 1 be sent, as kubectl does. MicroK8s 1.34 issues those.
//!
//! rustls parses the client's own certificate only to compare it with the key, and cannot parse version 1. It skips the
//! comparison for a key that does not tell its public half. The server still makes it, and is verified as ever.

use std::sync::Arc;

use rustls::crypto::{CryptoProvider, KeyProvider, ring};
use rustls::pki_types::PrivateKeyDer;
use rustls::sign::{Signer, SigningKey};
use rustls::{Error, SignatureAlgorithm, SignatureScheme};

/// `kube` takes the process's default provider, so this must come before its first client.
pub fn allow_any_certificate_version() {
    // It fails only if it has been done already.
    _ = CryptoProvider { key_provider: &Loader, ..usual_provider() }.install_default();
}

#[allow(deprecated, reason = "it is the provider that `kube`'s feature `ring` chooses")]
fn usual_provider() -> CryptoProvider {
    ring::default_provider()
}

#[derive(Debug)]
struct Loader;

impl KeyProvider for Loader {
    fn load_private_key(&self, key: PrivateKeyDer<'static>) -> Result<Arc<dyn SigningKey>, Error> {
        let key = usual_provider().key_provider.load_private_key(key)?;
        Ok(Arc::new(WithoutPublicHalf(key)))
    }
}

#[derive(Debug)]
struct WithoutPublicHalf(Arc<dyn SigningKey>);

impl SigningKey for WithoutPublicHalf {
    fn choose_scheme(&self, offered: &[SignatureScheme]) -> Option<Box<dyn Signer>> {
        self.0.choose_scheme(offered)
    }

    fn algorithm(&self) -> SignatureAlgorithm {
        self.0.algorithm()
    }
}
