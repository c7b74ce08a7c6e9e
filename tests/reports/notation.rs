//! The form of the `.txt` files in this folder.
//!
//! `== title => error rule warning rule ~ text` opens a report and `-- name` one of its files.
//! `«faulty¦fixed»` marks where its two sides differ. The faulty side must draw exactly those rules, each at the
//! severity before it, with that text somewhere. The fixed side must draw no error or warning. A report that names
//! no rule has only a fixed side. `>> part a b` inserts a section of `parts`, with `a` for `§1` and `b` for `§2`.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::Path;

use itertools::Itertools;

use crate::support::{Scratch, entries, project};

pub struct Report {
    /// The name of its file, without the extension.
    pub topic: String,
    pub title: String,
    /// Each as "severity rule".
    pub rules: BTreeSet<String>,
    pub says: String,
    pub faulty: Vec<(String, String)>,
    pub fixed: Vec<(String, String)>,
}

/// The heading and the body of each section that begins with `mark`.
fn sections(text: &str, mark: &str) -> Vec<(String, String)> {
    let split = |section: &str| {
        let (heading, body) = section.split_once('\n').unwrap_or((section, ""));
        (heading.to_owned(), format!("{}\n", body.trim_end_matches('\n')))
    };
    format!("\n{text}").split(&format!("\n{mark} ")).skip(1).map(split).collect()
}

fn side(body: &str, is_fixed: bool, parts: &HashMap<String, String>) -> Vec<(String, String)> {
    let choose = |piece: &str| match piece.split_once('¦') {
        Some((faulty, fixed)) => if is_fixed { fixed } else { faulty }.to_owned(),
        None => piece.to_owned(),
    };
    let expand = |line: &str| match line.strip_prefix(">> ").map(|call| call.split(' ').collect_vec()) {
        Some(call) => {
            (1..call.len()).fold(parts[call[0]].clone(), |part, n| part.replace(&format!("§{n}"), call[n]))
        }
        None => format!("{line}\n"),
    };
    let chosen: String = body.split(['«', '»']).map(choose).collect();
    sections(&chosen.lines().map(expand).collect::<String>(), "--")
}

pub fn all() -> Vec<Report> {
    let read = |path: &Path| sections(&fs::read_to_string(path).unwrap(), "==");
    let parts = read(&project("tests/reports/parts")).into_iter().collect();
    let report = |path: &Path, (heading, body): (String, String)| {
        let (title, wanted) = heading.split_once(" => ").unwrap_or((&heading, ""));
        let (rules, says) = wanted.split_once(" ~ ").unwrap_or((wanted, ""));
        Report {
            topic: path.file_stem().unwrap().to_string_lossy().into_owned(),
            title: title.to_owned(),
            rules: rules.split_whitespace().collect_vec().chunks(2).map(|pair| pair.join(" ")).collect(),
            says: says.to_owned(),
            faulty: side(&body, false, &parts),
            fixed: side(&body, true, &parts),
        }
    };
    let files = entries("tests/reports").into_iter().filter(|path| path.extension() == Some("txt".as_ref()));
    files.flat_map(|path| read(&path).into_iter().map(move |section| report(&path, section))).collect()
}

pub fn scratch(files: &[(String, String)]) -> Scratch {
    Scratch::with(&files.iter().map(|(name, text)| (name.as_str(), text.as_str())).collect_vec())
}
