//! Programs that make, copy and download files.

use super::Shell;
use crate::resolve::disk::{self, Stream};
use crate::resolve::{stock, terraform};
use crate::source::{Span, Text, Why};
use crate::syntax::flags::Options;

const COPY_VALUED: [&str; 10] = ["m", "o", "g", "t", "i", "P", "e", "F", "J", "exclude"];
const DOWNLOAD_VALUED: [&str; 12] = [
    "o",
    "output",
    "output-document",
    "P",
    "H",
    "x",
    "X",
    "m",
    "retry",
    "connect-timeout",
    "max-time",
    "proxy",
];

impl Shell<'_, '_> {
    /// Tells whether this is such a program.
    pub(super) fn file_program(&mut self, name: &str, arguments: &[Text], at: Span) -> bool {
        let operands = || Options::parse(arguments, &[], false).operands;
        match name {
            "cp" | "mv" | "ln" => self.copy(&operands()),
            "install" | "scp" | "rsync" => {
                self.copy(&Options::parse(arguments, &COPY_VALUED, false).operands)
            }
            "rm" => operands()
                .iter()
                .for_each(|path| self.run.disk.remove(&disk::path_in(&self.state.folder, path))),
            "touch" => {
                for path in operands().iter().filter(|path| !path.starts_with("/etc/")) {
                    if !self.run.exists(&disk::path_in(&self.state.folder, path)) {
                        self.write(path, Stream::default(), false);
                    }
                }
            }
            "mktemp" => self.print_line(&Text::computed(&format!("/tmp/{}-{}", at.file.0, at.start), at)),
            "tee" => {
                let (options, input) = (Options::parse(arguments, &[], false), self.input_or_gap(at));
                options
                    .operands
                    .iter()
                    .for_each(|path| self.write(path, input.clone(), options.has(&["a", "append"])));
                self.print(&input);
            }
            "base64" if Options::parse(arguments, &[], false).has(&["d", "decode"]) => {
                let input = self.state.input.as_ref().and_then(|input| self.run.decoded(&input.text));
                let Some(plain) = input else { return false };
                self.run.setup.used.extend(plain.files());
                self.print(&plain.into());
            }
            "terraform" | "tofu" => {
                let Some(output) = terraform::output(self.run, &self.state.folder, arguments, at) else {
                    return false;
                };
                self.print(&output.into());
            }
            "curl" | "wget" => return self.download(name == "wget", arguments).is_some(),
            "perl" | "awk" | "gawk" | "patch" | "ed" | "ex" | "vi" | "vim" | "nano" => {
                let is_filter = ["perl", "awk", "gawk"].contains(&name)
                    && !arguments.iter().any(|word| word.starts_with('-') && word.contains('i'));
                if is_filter {
                    return false;
                }
                for path in operands().iter().filter(|word| !word.contains(' ')) {
                    self.run.edit(&self.state.folder, path, |_, file| file.lost(at, Why::Edit));
                }
            }
            _ => return false,
        }
        true
    }

    fn copy(&mut self, operands: &[Text]) {
        // The other host's files stand among this one's.
        let local =
            |path: &Text| path.split_once(':').map_or_else(|| path.clone(), |(_, own)| path.part(own));
        let Some((target, sources)) = operands.split_last() else { return };
        let target = local(target);
        for source in sources.iter().map(local) {
            let file = self.run.read(&self.state.folder, &source);
            let name = source.rsplit('/').next().unwrap_or_default();
            let lacks_extension = name.contains('.')
                && !target.rsplit('/').next().unwrap_or_default().trim_matches('.').contains('.');
            let path = disk::path_in(&self.state.folder, &target);
            let is_file = self.run.exists(&path) && self.run.list(&path, true).is_empty();
            let is_folder = sources.len() > 1
                || target.ends_with('/')
                || (lacks_extension && !target.is_gap() && !is_file)
                || target.ends_with(".d");
            if !file.text.is_gap() || !file.files.is_empty() {
                self.run.write(if is_folder { path.join(name) } else { path }, file);
            }
        }
    }

    fn download(&mut self, is_wget: bool, arguments: &[Text]) -> Option<()> {
        let valued: Vec<&str> = DOWNLOAD_VALUED.into_iter().chain(is_wget.then_some("O")).collect();
        let options = Options::parse(arguments, &valued, false);
        let url = options
            .operands
            .iter()
            .find(|word| stock::is_url(word) || word.ends_with(".yaml") || word.ends_with(".yml"))?;
        let own_name = url.part(url.rsplit('/').next()?);
        let path = match is_wget {
            true => options
                .get(&["O", "output-document"])
                .cloned()
                .or_else(|| Some(Text::join(options.get(&["P"]).into_iter().chain([&own_name]), "/"))),
            false => options
                .get(&["o", "output"])
                .cloned()
                .or(options.has(&["O", "remote-name"]).then_some(own_name)),
        };
        let file = stock::download(url);
        match path.filter(|path| path.as_str() != "-") {
            Some(path) => self.write(&path, file, false),
            None => self.print(&file),
        }
        Some(())
    }
}
