//! `houserule serve`. The pages themselves are tested in the server's own crate.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Stdio};

use crate::harness::Desk;

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = (self.0.kill(), self.0.wait());
    }
}

fn get(host: &str, path: &str, cookie: &str) -> String {
    let mut connection = TcpStream::connect(host).unwrap();
    write!(connection, "GET {path} HTTP/1.1\r\nHost: {host}\r\nCookie: {cookie}\r\nConnection: close\r\n\r\n").unwrap();
    let mut answer = String::new();
    connection.read_to_string(&mut answer).unwrap();
    answer
}

#[test]
fn with_no_file_the_printed_link_leads_to_the_welcome_page() {
    let desk = Desk::new();
    let mut command = desk.command();
    command.args(["serve", "--port", "0", "--no-open", "--data", "kept"]).stdout(Stdio::piped());
    let mut server = Running(command.spawn().unwrap());
    let mut lines = BufReader::new(server.0.stdout.take().unwrap()).lines();
    let link = lines.find_map(|line| Some(line.unwrap().trim().strip_prefix("http://")?.to_owned())).unwrap();
    let (host, path) = link.split_at(link.find('/').unwrap());
    assert!(host.starts_with("127.0.0.1:"));

    let entered = get(host, path, "");
    let cookie = entered.split_once("set-cookie: ").unwrap().1.split(';').next().unwrap();
    assert!(get(host, "/", cookie).contains("location: /welcome"));
    let welcome = get(host, "/welcome", cookie);
    assert!(welcome.find("value=\"pandemonium\"").unwrap() < welcome.find("value=\"holmes\"").unwrap());
    assert!(desk.path("kept/referee.key").exists());
}

#[test]
fn a_missing_campaign_or_a_port_in_use_is_named() {
    let desk = Desk::new();
    desk.run("serve nowhere.campaign --port 0 --no-open --data kept").fails("There is no campaign at nowhere.campaign");
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = taken.local_addr().unwrap().port();
    desk.run(&format!("serve --port {port} --no-open --data kept")).fails(&format!("cannot listen on port {port}"));
}
