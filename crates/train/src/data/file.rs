//! Examples on disk. Only their offsets are held in memory.
//!
//! An example is a count of numbers and then its lists, each a count and its items. All are 32-bit, little-endian.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use notewright_model::Token;
use notewright_model::paper_context::{Classes, SEPARATOR};

use crate::TrainError;
use crate::files::NewFile;

pub struct Encoded {
    /// The paper's classes apart, so that one file serves every choice of them.
    pub context: Vec<Vec<Token>>,
    pub note: Vec<Token>,
    /// Places in the note that carry no loss, in order.
    pub withheld: Vec<u32>,
}

/// The start token, the context and the note.
#[derive(Clone, Debug)]
pub struct Example {
    pub tokens: Vec<Token>,
    pub note_start: usize,
    /// Places in the note that carry no loss, in order.
    pub withheld: Vec<u32>,
}

pub struct ExampleWriter(NewFile);

pub struct Examples {
    file: File,
    path: PathBuf,
    /// Where each example starts, and where the last ends.
    offsets: Vec<u64>,
    /// None where the context is stored whole.
    classes: Option<Classes>,
}

impl ExampleWriter {
    pub fn create(path: &Path) -> Result<Self, TrainError> {
        NewFile::create(path).map(Self)
    }

    pub fn add(&mut self, Encoded { context, note, withheld }: &Encoded) -> Result<(), TrainError> {
        let counted = |list: &[u32]| [&[list.len() as u32], list].concat();
        let numbers: Vec<_> = context.iter().chain([note, withheld]).flat_map(|list| counted(list)).collect();
        self.0.write(&counted(&numbers).into_iter().flat_map(u32::to_le_bytes).collect::<Vec<_>>())
    }

    pub fn finish(self) -> Result<(), TrainError> {
        self.0.finish()
    }
}

impl Examples {
    pub fn open(path: &Path, classes: Option<Classes>) -> Result<Self, TrainError> {
        let scan = || {
            let mut reader = BufReader::new(File::open(path)?);
            let (length, mut offsets, mut end) = (reader.get_ref().metadata()?.len(), vec![0], 0);
            while end < length || offsets.len() == 1 {
                let mut count = [0; 4];
                reader.read_exact(&mut count)?;
                let bytes = 4 * u64::from(u32::from_le_bytes(count));
                reader.seek_relative(bytes.cast_signed())?;
                end += 4 + bytes;
                offsets.push(end);
            }
            if end == length {
                Ok((reader.into_inner(), offsets))
            } else {
                Err(io::ErrorKind::UnexpectedEof.into())
            }
        };
        let (file, offsets) = scan().map_err(TrainError::file(path))?;
        Ok(Self { file, path: path.to_owned(), offsets, classes })
    }

    /// At least one.
    pub fn count(&self) -> usize {
        self.offsets.len() - 1
    }

    pub fn get(&self, number: usize) -> Result<Example, TrainError> {
        let mut bytes = vec![0; (self.offsets[number + 1] - self.offsets[number]) as usize];
        let mut file = &self.file;
        file.seek(SeekFrom::Start(self.offsets[number]))
            .and_then(|_| file.read_exact(&mut bytes))
            .map_err(TrainError::file(&self.path))?;
        let numbers: Vec<_> = bytes.as_chunks().0.iter().skip(1).copied().map(u32::from_le_bytes).collect();
        let encoded =
            decode(&numbers).ok_or_else(|| TrainError::damaged(&self.path)("an example is cut short"))?;
        Ok(encoded.example(self.classes))
    }
}

impl Encoded {
    pub fn example(self, classes: Option<Classes>) -> Example {
        let context = match classes {
            Some(classes) => [vec![SEPARATOR], classes.join(&self.context)].concat(),
            None => self.context.concat(),
        };
        Example { note_start: context.len(), tokens: [context, self.note].concat(), withheld: self.withheld }
    }
}

fn decode(mut numbers: &[u32]) -> Option<Encoded> {
    let mut lists = Vec::new();
    while let Some((&count, rest)) = numbers.split_first() {
        let list;
        (list, numbers) = rest.split_at_checked(count as usize)?;
        lists.push(list.to_vec());
    }
    Some(Encoded { withheld: lists.pop()?, note: lists.pop()?, context: lists })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn examples_come_back_in_any_order_and_a_cut_file_is_refused() {
        let mut random = fastrand::Rng::with_seed(5);
        let mut list = || (0..random.usize(..6)).map(|_| random.u32(..)).collect::<Vec<_>>();
        let written: Vec<_> = (0..50)
            .map(|_| Encoded { context: vec![list(), list()], note: list(), withheld: list() })
            .collect();
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("examples");
        let mut writer = ExampleWriter::create(&path).unwrap();
        written.iter().for_each(|encoded| writer.add(encoded).unwrap());
        writer.finish().unwrap();
        let examples = Examples::open(&path, None).unwrap();
        assert_eq!(examples.count(), 50);
        for (number, encoded) in written.into_iter().enumerate().rev() {
            let Example { tokens, note_start, withheld } = examples.get(number).unwrap();
            assert_eq!(
                (&tokens[..note_start], &tokens[note_start..], withheld),
                (&encoded.context.concat()[..], &encoded.note[..], encoded.withheld)
            );
        }
        File::options().write(true).open(&path).unwrap().set_len(path.metadata().unwrap().len() - 2).unwrap();
        assert!(Examples::open(&path, None).is_err());
    }
}
