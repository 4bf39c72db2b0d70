//! Chooses the proxy for a server, by the rules of Go's `httpproxy`, which kubectl follows.

use std::net::IpAddr;

use hyper::Uri;
use ipnet::IpNet;

/// `own` is the cluster's `proxy-url`, which is used whatever the environment says.
pub fn choose(
    server: &Uri,
    own: Option<&str>,
    environment: impl Fn(&str) -> Option<String>,
) -> Result<Option<Uri>, String> {
    if let Some(own) = own.filter(|own| !own.is_empty()) {
        return proxy_url(own, "its `proxy-url`").map(Some);
    }
    let set = |name: &str| environment(name).filter(|value| !value.is_empty());
    let variable = |name: &str| set(name).or_else(|| set(&name.to_lowercase()));
    let (name, usual_port) =
        if server.scheme_str() == Some("https") { ("HTTPS_PROXY", 443) } else { ("HTTP_PROXY", 80) };
    let Some(proxy) = variable(name) else { return Ok(None) };

    let host = without_brackets(server.host().unwrap_or_default()).to_lowercase();
    let port = server.port_u16().unwrap_or(usual_port);
    if host == "localhost" || host.parse().is_ok_and(|address: IpAddr| address.is_loopback()) {
        return Ok(None);
    }
    for entry in variable("NO_PROXY").unwrap_or_default().to_lowercase().split(',') {
        if exempts(entry.trim(), &host, port) {
            return Ok(None);
        }
    }
    proxy_url(&proxy, name).map(Some)
}

/// An address with no scheme is `http://`. None if it has no host.
pub fn parse_url(text: &str) -> Option<Uri> {
    let scheme = if text.contains("://") { "" } else { "http://" };
    let url: Uri = format!("{scheme}{text}").parse().ok()?;
    if url.host()?.is_empty() { None } else { Some(url) }
}

/// The host and port, without the password that may stand before them.
pub fn address(url: &Uri) -> &str {
    let authority = url.authority().map_or("", |authority| authority.as_str());
    authority.rsplit('@').next().unwrap_or_default()
}

fn proxy_url(text: &str, setting: &str) -> Result<Uri, String> {
    let invalid = || format!("{setting} is not an http://, https:// or socks5:// address");
    let url = parse_url(text).ok_or_else(invalid)?;
    match url.scheme_str() {
        Some("http" | "https") => Ok(url),
        // `kube` would drop the password, and take port 80 where none is given.
        Some("socks5" | "socks5h") if text.contains('@') => {
            Err(format!("{setting} has a user name, and nodefit cannot log in to a SOCKS proxy"))
        }
        Some("socks5" | "socks5h") if url.port().is_none() => {
            parse_url(&format!("socks5://{}:1080", address(&url))).ok_or_else(invalid)
        }
        Some("socks5" | "socks5h") => Ok(url),
        _ => Err(invalid()),
    }
}

/// Whether one entry of `NO_PROXY` covers the server.
fn exempts(entry: &str, host: &str, port: u16) -> bool {
    if entry == "*" {
        return true;
    }
    // An entry with another port keeps it, and so matches no host.
    let name = entry.strip_suffix(&format!(":{port}")).unwrap_or(entry);
    if let Ok(address) = host.parse::<IpAddr>() {
        let is_same = |text: &str| without_brackets(text).parse() == Ok(address);
        return is_same(entry) || is_same(name) || entry.parse().is_ok_and(|range: IpNet| range.contains(&address));
    }
    match name.strip_prefix("*.").or(name.strip_prefix('.')) {
        Some(domain) => host.ends_with(&format!(".{domain}")),
        None => !name.is_empty() && (host == name || host.ends_with(&format!(".{name}"))),
    }
}

fn without_brackets(host: &str) -> &str {
    host.trim_start_matches('[').trim_end_matches(']')
}

#[cfg(test)]
mod tests {
    use super::choose;

    fn chosen(server: &str, own: Option<&str>, no_proxy: &str) -> Result<Option<String>, String> {
        let environment = |name: &str| match name {
            "https_proxy" => Some("proxy.test:3128".to_owned()),
            "NO_PROXY" => Some(no_proxy.to_owned()),
            _ => None,
        };
        Ok(choose(&server.parse().unwrap(), own, environment)?.map(|url| url.to_string()))
    }

    #[test]
    fn the_environments_proxy_is_used_unless_the_server_is_exempt() {
        let cases = [
            ("https://api.a.test", "", true),
            ("http://api.a.test", "", false),
            ("https://127.0.0.1:6443", "", false),
            ("https://[::1]:6443", "", false),
            ("https://localhost", "", false),
            ("https://api.a.test", "b.test,, A.test,", false),
            ("https://api.a.test", "pi.a.test", true),
            ("https://api.a.test", "*.a.test:443", false),
            ("https://a.test", ".a.test", true),
            ("https://a.test:6443", "a.test:6443", false),
            ("https://a.test:6443", "a.test:443", true),
            ("https://192.0.2.1:6443", "192.0.2.1:6443", false),
            ("https://192.0.2.1:6443", "192.0.2.1:443,192.0.2.2", true),
            ("https://192.0.2.1", "192.0.2.0/24", false),
            ("https://192.0.2.1", "*", false),
            ("https://[2001:db8::1]:6443", "[2001:db8::1]:6443", false),
        ];
        for (server, no_proxy, is_used) in cases {
            let expected = is_used.then(|| "http://proxy.test:3128/".to_owned());
            assert_eq!(chosen(server, None, no_proxy), Ok(expected), "{server} {no_proxy}");
        }
    }

    #[test]
    fn the_clusters_own_proxy_is_always_used_and_never_quoted() {
        let own = |url| chosen("https://127.0.0.1", Some(url), "*");
        assert_eq!(own("socks5://proxy.test"), Ok(Some("socks5://proxy.test:1080/".to_owned())));
        for url in ["ftp://me:hunter2@proxy.test", "socks5://me:hunter2@proxy.test:1", "http://me:hunter2 @"] {
            assert!(!own(url).unwrap_err().contains("hunter2"));
        }
    }
}
