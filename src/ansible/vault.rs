//! Ansible Vault, formats 1.1 and 1.2.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use aes::Aes256;
use ctr::cipher::{KeyIvInit, StreamCipher};
use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

use crate::source::{Disk, Failure, Span, Unknown};

pub fn is_vaulted(text: &str) -> bool {
    text.starts_with("$ANSIBLE_VAULT;")
}

#[derive(Debug, PartialEq, Eq)]
pub enum Locked {
    NoPassword,
    WrongPassword,
    Damaged,
}

/// The file in an identity, `FILE` or `LABEL@FILE`. None if Ansible would ask for the password.
///
/// The label is only a hint: Ansible tries every password on every file.
pub fn file_of_identity(identity: &str) -> Option<&str> {
    let source = identity.split_once('@').map_or(identity, |(_, source)| source);
    if matches!(source, "prompt" | "prompt_ask_vault_pass") { None } else { Some(source) }
}

/// The passwords that open vaults. It is not `Debug`, so that they cannot be printed.
#[derive(Clone, Default)]
pub struct Vault {
    passwords: Vec<Arc<Password>>,
    /// A password file that Ansible would have run.
    script: Option<PathBuf>,
}

/// The vaults of a run's inventories share those of the command line.
#[derive(Default)]
struct Password {
    bytes: Vec<u8>,
    /// Its file, if a flag names that.
    flag: Option<PathBuf>,
    has_opened_one: AtomicBool,
    /// The first file that stayed locked.
    failed_on: OnceLock<Span>,
}

impl Vault {
    pub fn add_flag(&mut self, disk: &Disk, path: &Path) -> Result<(), Failure> {
        self.add_file(disk, path, Some(path.to_owned()))
    }

    pub fn add_password(&mut self, bytes: Vec<u8>) {
        self.passwords.push(Arc::new(Password { bytes, ..Password::default() }));
    }

    /// With the passwords that Ansible's settings name. Often only the person who installs has those files, or may read
    /// them, so one that cannot be had only leaves its vault locked.
    pub fn with_configured(&self, disk: &Disk, paths: &[PathBuf]) -> Self {
        let mut vault = self.clone();
        for path in paths.iter().filter(|path| disk.is_file(path)) {
            _ = vault.add_file(disk, path, None);
        }
        vault
    }

    fn add_file(&mut self, disk: &Disk, path: &Path, flag: Option<PathBuf>) -> Result<(), Failure> {
        if disk.is_executable(path) {
            self.script = Some(path.to_owned());
        } else {
            let bytes = disk.read_bytes(path)?.trim_ascii().to_vec();
            self.passwords.push(Arc::new(Password { bytes, flag, ..Password::default() }));
        }
        Ok(())
    }

    /// Stands for whatever a locked file of variables may set. One finding speaks for all that depends on it.
    pub fn unknown_while_locked() -> Arc<Unknown> {
        Arc::new(Unknown { reported: true, ..Unknown::new("a locked vault may change it", None) })
    }

    pub fn remedy(&self) -> String {
        match &self.script {
            Some(path) => format!(
                "{} is executable, and nodefit runs nothing: give --vault-password-file a plain file with the password",
                path.display()
            ),
            None if self.passwords.is_empty() => "give the password with --vault-password-file".to_owned(),
            None => "none of the passwords given opens it: add its own with --vault-password-file".to_owned(),
        }
    }

    pub fn open(&self, envelope: &str) -> Result<Vec<u8>, Locked> {
        if self.passwords.is_empty() {
            return Err(Locked::NoPassword);
        }
        let payload = unpack(envelope).ok_or(Locked::Damaged)?;
        for password in &self.passwords {
            if let Some(plain) = decrypt(&payload, &password.bytes) {
                password.has_opened_one.store(true, Ordering::Relaxed);
                return Ok(plain);
            }
        }
        Err(Locked::WrongPassword)
    }

    pub(super) fn record_locked(&self, file: Span) {
        for password in &self.passwords {
            password.failed_on.get_or_init(|| file);
        }
    }

    /// Fails if a file stayed locked and a flag's password opened nothing at all, since that is likely a wrong one.
    pub fn refuse_useless_flags(&self) -> Result<(), Failure> {
        for password in self.passwords.iter().filter(|password| !password.has_opened_one.load(Ordering::Relaxed)) {
            if let (Some(path), Some(&file)) = (&password.flag, password.failed_on.get()) {
                let message = format!("the vault password in {} does not open this file, or any other", path.display());
                return Err(Failure::at(file, message));
            }
        }
        Ok(())
    }
}

struct Payload {
    salt: Vec<u8>,
    signature: Vec<u8>,
    ciphertext: Vec<u8>,
}

fn unpack(envelope: &str) -> Option<Payload> {
    let (header, body) = envelope.trim_start().split_once(char::is_whitespace)?;
    if !is_vaulted(header) || header.split(';').nth(2) != Some("AES256") {
        return None;
    }
    let inner = hex::decode(body.split_whitespace().collect::<String>()).ok()?;
    let mut lines = inner.splitn(3, |&byte| byte == b'\n');
    let salt = hex::decode(lines.next()?).ok()?;
    let signature = hex::decode(lines.next()?).ok()?;
    let ciphertext = hex::decode(lines.next()?).ok()?;
    Some(Payload { salt, signature, ciphertext })
}

fn decrypt(payload: &Payload, password: &[u8]) -> Option<Vec<u8>> {
    let mut keys = [0; 80];
    pbkdf2::pbkdf2_hmac::<Sha256>(password, &payload.salt, 10_000, &mut keys);
    let cipher_key = &keys[..32];
    let signing_key = &keys[32..64];
    let counter = &keys[64..];
    let mac = Hmac::<Sha256>::new_from_slice(signing_key).ok()?.chain_update(&payload.ciphertext);
    mac.verify_slice(&payload.signature).ok()?;
    let mut plain = payload.ciphertext.clone();
    ctr::Ctr128BE::<Aes256>::new_from_slices(cipher_key, counter).ok()?.apply_keystream(&mut plain);
    let padding = usize::from(*plain.last()?);
    plain.truncate(plain.len().checked_sub(padding)?);
    Some(plain)
}
