//! A relay in front of a test's own server, which cuts connections in the middle of a commit.

use std::collections::VecDeque;
use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::{Arc, Mutex, Weak};
use std::thread;

use anyhow::Result;

use super::server::Server;

const COMMIT: &[u8] = b"INSERT INTO turnledger.pages";

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Cut {
    /// It lets this commit through.
    Not,
    /// The server never gets the commit.
    Before,
    /// The server gets a part of it, and then silence on a connection that stays open.
    Halfway,
    /// The server carries it out, and the answer is lost.
    After,
}

/// How to cut a commit, and what happens before the writer notices.
type Plan = (Cut, Box<dyn FnOnce() + Send>);
type Plans = Mutex<VecDeque<Plan>>;

pub(super) struct Proxy {
    /// The server's URL, by way of the proxy.
    pub(super) url: String,
    plans: Arc<Plans>,
}

impl Proxy {
    pub(super) fn before(server: &Server) -> Result<Self> {
        let address = server.address().to_owned();
        let (listener, plans) = (TcpListener::bind("127.0.0.1:0")?, Arc::default());
        let url = server.url.replace(&address, &listener.local_addr()?.to_string());
        let weak = Arc::downgrade(&plans);
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let (address, plans) = (address.clone(), weak.clone());
                thread::spawn(move || relay(client, TcpStream::connect(address)?, &plans));
            }
        });
        Ok(Self { url, plans })
    }

    /// Plans for the first commit that has no plan yet.
    pub(super) fn cut(&self, cut: Cut, meanwhile: impl FnOnce() + Send + 'static) {
        self.plans.lock().unwrap().push_back((cut, Box::new(meanwhile)));
    }

    pub(super) fn has_cut_all(&self) -> bool {
        self.plans.lock().unwrap().is_empty()
    }
}

fn relay(mut client: TcpStream, mut server: TcpStream, plans: &Weak<Plans>) -> io::Result<()> {
    client.set_nodelay(true).and(server.set_nodelay(true))?;
    // Where the server's answers go, until it is taken.
    let ear = Arc::new(Mutex::new(Some(client.try_clone()?)));
    let answers = thread::spawn({
        let (server, ear) = (server.try_clone()?, ear.clone());
        move || pass_answers(server, &ear)
    });
    let mut buffer = vec![0; 1 << 16];
    while let Ok(length @ 1..) = client.read(&mut buffer) {
        let is_commit = buffer[..length].get(5..).is_some_and(|statements| statements.starts_with(COMMIT));
        let plan = plans.upgrade().filter(|_| is_commit).and_then(|plans| plans.lock().unwrap().pop_front());
        let Some((cut, meanwhile)) = plan.filter(|(cut, _)| *cut != Cut::Not) else {
            server.write_all(&buffer[..length])?;
            continue;
        };
        ear.lock().unwrap().take();
        match cut {
            Cut::Halfway => server.write_all(&buffer[..length / 2])?,
            Cut::After => {
                let whole = 1 + u64::from(u32::from_be_bytes([buffer[1], buffer[2], buffer[3], buffer[4]]));
                io::copy(&mut buffer[..length].chain(&client).take(whole), &mut server)?;
                server.shutdown(Shutdown::Write)?;
            }
            _ => server.shutdown(Shutdown::Write)?,
        }
        meanwhile();
        client.shutdown(Shutdown::Both)?;
        return answers.join().unwrap();
    }
    server.shutdown(Shutdown::Both)
}

fn pass_answers(mut server: TcpStream, ear: &Mutex<Option<TcpStream>>) -> io::Result<()> {
    let mut buffer = vec![0; 1 << 16];
    while let Ok(length @ 1..) = server.read(&mut buffer) {
        for mut client in ear.lock().unwrap().iter() {
            client.write_all(&buffer[..length])?;
        }
    }
    ear.lock().unwrap().iter().try_for_each(|client| client.shutdown(Shutdown::Both))
}
