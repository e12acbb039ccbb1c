//! Serves the page on loopback, and answers only that page.

use std::io::{self, Read};
use std::net::Ipv4Addr;

use serde_json::json;
use tiny_http::{Header, Method, Request, Response};

use crate::editor::{Answer, Editor};
use crate::page;

const MOST_BYTES: usize = 32 << 20;
const JSON: &str = "application/json";
/// The page runs only its own scripts, talks only to this server, and cannot be framed.
const POLICY: &str =
    "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'; form-action 'none'";

pub struct Server {
    http: tiny_http::Server,
    port: u16,
    token: String,
}

/// A status, a media type and a body.
type Reply = (u16, &'static str, Vec<u8>);

fn refusal(status: u16, cause: impl ToString) -> Reply {
    (status, JSON, json!({"error": cause.to_string()}).to_string().into())
}

impl Server {
    /// Port 0 is any that is free.
    pub fn listen(port: u16) -> io::Result<Self> {
        let http =
            tiny_http::Server::http((Ipv4Addr::LOCALHOST, port)).map_err(io::Error::other)?;
        let port = http.server_addr().to_ip().map_or(port, |address| address.port());
        let mut secret = [0; 16];
        getrandom::fill(&mut secret).map_err(|error| io::Error::other(error.to_string()))?;
        Ok(Self { http, port, token: format!("{:032x}", u128::from_ne_bytes(secret)) })
    }

    /// The page's address. The token is in its fragment, which a browser sends to nobody.
    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}/#{}", self.port, self.token)
    }

    /// Serves until the program ends. A slow question does not hold up the others.
    pub fn serve(&self, editor: &Editor) {
        std::thread::scope(|threads| {
            for mut request in self.http.incoming_requests() {
                threads.spawn(move || {
                    let reply = self.reply(&mut request, editor);
                    respond(request, reply);
                });
            }
        });
    }

    fn reply(&self, request: &mut Request, editor: &Editor) -> Reply {
        let header = |name: &'static str| {
            let found = request.headers().iter().find(|header| header.field.equiv(name));
            found.map_or("", |header| header.value.as_str())
        };
        // Another site's page can reach this port under a name of its own. A tunnel may change the port.
        let host = header("Host").split(':').next().unwrap_or_default();
        if !["127.0.0.1", "localhost"].contains(&host) {
            return refusal(403, "this server answers only to 127.0.0.1 and localhost");
        }
        if *request.method() == Method::Get {
            let file = page::file(request.url()).map(|(kind, text)| (200, kind, text.into()));
            return file.unwrap_or_else(|| refusal(404, "there is no such file"));
        }
        if header("X-Token") != self.token {
            return refusal(403, "open the whole address that `wideberth edit` printed");
        }
        let mut body = Vec::new();
        let read = request.as_reader().take(MOST_BYTES as u64 + 1).read_to_end(&mut body);
        let answer = match request.url() {
            _ if !read.is_ok_and(|count| count <= MOST_BYTES) => {
                return refusal(413, "the site is past the limit of 32 MiB");
            }
            "/start" => editor.start().map(Answer::Json),
            "/ask" => editor.answer(&body),
            _ => return refusal(404, "there is no such question"),
        };
        match answer {
            Ok(Answer::Json(value)) => (200, JSON, value.to_string().into()),
            Ok(Answer::Png(bytes)) => (200, "image/png", bytes),
            Err(error) => refusal(422, error),
        }
    }
}

fn respond(request: Request, (status, kind, body): Reply) {
    let headers = [
        ("Content-Type", kind),
        ("Content-Security-Policy", POLICY),
        ("X-Content-Type-Options", "nosniff"),
        ("Cache-Control", "no-store"),
        // On a kept connection, the body would wait 40 ms for the head's delayed acknowledgement.
        ("Connection", "close"),
    ];
    let headers =
        headers.into_iter().filter_map(|(name, value)| Header::from_bytes(name, value).ok());
    let response =
        Response::from_data(body).with_status_code(status).with_chunked_threshold(usize::MAX);
    // A page that has gone needs no answer.
    drop(request.respond(headers.fold(response, Response::with_header)));
}
