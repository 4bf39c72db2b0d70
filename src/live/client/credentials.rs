//! Gets the credentials that a kubeconfig's user points to, by kubectl's rules.

use std::io::{self, IsTerminal};
use std::path::Path;
use std::process::{Command, Stdio};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use kube::config::{AuthInfo, ExecConfig, ExecInteractiveMode};
use serde::Deserialize;
use serde_json::json;

use crate::source::Disk;

/// What a credential plugin prints.
#[derive(Deserialize)]
struct ExecCredential {
    status: Issued,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Issued {
    token: Option<String>,
    client_certificate_data: Option<String>,
    client_key_data: Option<String>,
}

/// Keeps what kubectl tells an `http://` server of the user. Anyone on the way could read a credential.
pub fn removed(user: AuthInfo) -> AuthInfo {
    AuthInfo {
        impersonate: user.impersonate,
        impersonate_uid: user.impersonate_uid,
        impersonate_groups: user.impersonate_groups,
        impersonate_user_extra: user.impersonate_user_extra,
        ..AuthInfo::default()
    }
}

/// The user, with its token file read and its plugin run. `kube` would send the file's line end, and run the plugin
/// three times.
pub fn fetched(mut user: AuthInfo) -> Result<AuthInfo, String> {
    if let Some(path) = user.token_file.take().filter(|path| !path.is_empty()) {
        match read_token(&path) {
            Ok(token) => user.token = Some(token.into()),
            Err(reason) if user.token.is_none() => return Err(reason),
            Err(_) => {}
        }
    }
    let has_certificate = user.client_certificate.is_some() || user.client_certificate_data.is_some();
    let has_credentials = has_certificate || user.token.is_some() || user.username.is_some();
    if let Some(plugin) = user.exec.take()
        && !has_credentials
    {
        let issued = run(&plugin)?;
        user.token = issued.token.map(Into::into);
        user.client_certificate_data = issued.client_certificate_data.map(|text| BASE64_STANDARD.encode(text));
        user.client_key_data = issued.client_key_data.map(|text| BASE64_STANDARD.encode(text).into());
    }
    Ok(user)
}

fn read_token(path: &str) -> Result<String, String> {
    let bytes = Disk::default().read_bytes(Path::new(path)).map_err(|failure| failure.to_string())?;
    match String::from_utf8_lossy(&bytes).trim() {
        "" => Err(format!("its token file {path} is empty")),
        token => Ok(token.to_owned()),
    }
}

/// No failure quotes the plugin's arguments or its output, since either may hold a credential.
fn run(plugin: &ExecConfig) -> Result<Issued, String> {
    let Some(program) = &plugin.command else { return Err("its credential plugin has no `command`".to_owned()) };
    let failed = |how: &str| format!("its credential plugin {program} {how}");
    let is_interactive = plugin.interactive_mode != Some(ExecInteractiveMode::Never) && io::stdin().is_terminal();
    if plugin.interactive_mode == Some(ExecInteractiveMode::Always) && !is_interactive {
        return Err(failed("needs a terminal on standard input"));
    }
    let output = match command(program, plugin, is_interactive).output() {
        Ok(output) => output,
        Err(error) => {
            let mut reason = failed(&format!("cannot be run: {error}"));
            if let Some(hint) = &plugin.install_hint {
                reason += &format!(". {}", Vec::from_iter(hint.split_whitespace()).join(" "));
            }
            return Err(reason);
        }
    };
    if !output.status.success() {
        return Err(failed(&format!("failed ({})", output.status)));
    }
    let mut issued = match serde_saphyr::from_slice(&output.stdout) {
        Ok(ExecCredential { status }) => status,
        Err(_) => Issued::default(),
    };
    for field in [&mut issued.token, &mut issued.client_certificate_data, &mut issued.client_key_data] {
        field.take_if(|text| text.is_empty());
    }
    if issued.token.is_none() && issued.client_certificate_data.is_none() {
        return Err(failed("printed no credential"));
    }
    Ok(issued)
}

fn command(program: &str, plugin: &ExecConfig, is_interactive: bool) -> Command {
    let mut command = Command::new(program);
    command.args(plugin.args.iter().flatten());
    for variable in plugin.env.iter().flatten() {
        if let (Some(name), Some(value)) = (variable.get("name"), variable.get("value")) {
            command.env(name, value);
        }
    }
    let mut spec = json!({"interactive": is_interactive});
    if let Some(cluster) = &plugin.cluster {
        spec["cluster"] = json!(cluster);
    }
    let request = json!({"apiVersion": plugin.api_version, "kind": "ExecCredential", "spec": spec});
    command.env("KUBERNETES_EXEC_INFO", request.to_string());
    command.stdin(if is_interactive { Stdio::inherit() } else { Stdio::null() });
    command.stderr(Stdio::inherit());
    command
}
