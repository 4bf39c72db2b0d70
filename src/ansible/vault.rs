//! Ansible Vault, formats 1.1 and 1.2.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use aes::Aes256;
use ctr::cipher::{KeyIvInit, StreamCipher};
use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

use crate::source::{Disk, Failure, Unknown};

pub fn is_vaulted(text: &str) -> bool {
    text.starts_with("$ANSIBLE_VAULT;")
}

#[derive(Debug, PartialEq, Eq)]
pub enum Locked {
    NoPassword,
    WrongPassword,
    Damaged,
}

/// The passwords that open vaults. It is not `Debug`, so that they cannot be printed.
#[derive(Default)]
pub struct Vault {
    passwords: Vec<Vec<u8>>,
    /// A running play's passwords, which arrive with its inventory.
    play_passwords: OnceLock<Vec<Vec<u8>>>,
    /// A password file that Ansible would have run.
    script: Option<PathBuf>,
}

impl Vault {
    pub fn add_password_file(&mut self, disk: &Disk, path: &Path) -> Result<(), Failure> {
        if disk.is_executable(path) {
            self.script = Some(path.to_owned());
        } else {
            let bytes = disk.read_bytes(path)?;
            self.passwords.push(bytes.trim_ascii().to_vec());
        }
        Ok(())
    }

    pub(super) fn set_play_passwords(&self, passwords: Vec<Vec<u8>>) {
        self.play_passwords.get_or_init(|| passwords);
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
            None => "give the password with --vault-password-file".to_owned(),
        }
    }

    pub fn open(&self, envelope: &str) -> Result<Vec<u8>, Locked> {
        let mut passwords = self.play_passwords.get().into_iter().flatten().chain(&self.passwords).peekable();
        if passwords.peek().is_none() {
            return Err(Locked::NoPassword);
        }
        let payload = unpack(envelope).ok_or(Locked::Damaged)?;
        passwords.find_map(|password| decrypt(&payload, password)).ok_or(Locked::WrongPassword)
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
