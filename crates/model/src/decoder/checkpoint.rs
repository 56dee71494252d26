//! Reads tensors one at a time, so that loading never holds the whole checkpoint in memory.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use half::f16;
use safetensors::Dtype;
use safetensors::tensor::Metadata;

use crate::ModelError;
use crate::kernels::math::widen;

const HEAD: &str = "lm_head.weight";
const EMBEDDINGS: &str = "model.embed_tokens.weight";
/// Older `transformers` stored these, which follow from the configuration.
const ROTARY_BUFFERS: [&str; 3] = ["rotary_emb.inv_freq", "rotary_emb.cos_cached", "rotary_emb.sin_cached"];

pub struct Checkpoint {
    folder: PathBuf,
    shards: Vec<Shard>,
}

struct Shard {
    path: PathBuf,
    metadata: Metadata,
    data_start: u64,
    unread: Mutex<BTreeSet<String>>,
}

/// A tensor's bytes as stored.
pub struct Tensor {
    bytes: Vec<u8>,
    dtype: Dtype,
    pub rows: usize,
}

impl Checkpoint {
    pub fn open(folder: &Path) -> Result<Self, ModelError> {
        let mut shards = Vec::new();
        for entry in folder.read_dir().map_err(ModelError::read(folder))? {
            let path = entry.map_err(ModelError::read(folder))?.path();
            if path.extension().is_some_and(|extension| extension == "safetensors") {
                shards.push(Shard::open(path)?);
            }
        }
        if shards.is_empty() {
            return Err(ModelError::checkpoint(folder, "there is no .safetensors file"));
        }
        shards.sort_by(|one, other| one.path.cmp(&other.path));
        Ok(Self { folder: folder.to_owned(), shards })
    }

    pub fn file(path: &Path) -> Result<Self, ModelError> {
        Ok(Self { folder: path.to_owned(), shards: vec![Shard::open(path.to_owned())?] })
    }

    pub(super) fn tensor(&self, name: &str, shape: &[usize]) -> Result<Tensor, ModelError> {
        let (shard, info) = (self.shards.iter().find_map(|shard| Some((shard, shard.metadata.info(name)?))))
            .ok_or_else(|| ModelError::checkpoint(&self.folder, format!("the tensor {name} is missing")))?;
        if info.shape != shape || !matches!(info.dtype, Dtype::BF16 | Dtype::F16 | Dtype::F32) {
            let cause = format!("{name} is {:?} {:?}, not floats of shape {shape:?}", info.dtype, info.shape);
            return Err(ModelError::checkpoint(&shard.path, cause));
        }
        let (start, end) = info.data_offsets;
        let mut bytes = vec![0; end - start];
        let mut read = || {
            let mut file = File::open(&shard.path)?;
            file.seek(SeekFrom::Start(shard.data_start + start as u64))?;
            file.read_exact(&mut bytes)
        };
        read().map_err(ModelError::read(&shard.path))?;
        shard.unread().remove(name);
        Ok(Tensor { bytes, dtype: info.dtype, rows: shape.iter().rev().skip(1).product() })
    }

    /// Row after row.
    pub fn values(&self, name: &str, shape: &[usize]) -> Result<Vec<f32>, ModelError> {
        let tensor = Tensor { rows: 1, ..self.tensor(name, shape)? };
        let mut values = vec![0.0; shape.iter().product()];
        tensor.read_row(0, &mut values);
        Ok(values)
    }

    /// Call it once a network is loaded: one that leaves weights out is not the checkpoint's network.
    pub fn refuse_unread(&self) -> Result<(), ModelError> {
        for shard in &self.shards {
            let mut unread = shard.unread().clone();
            unread.retain(|name| !ROTARY_BUFFERS.iter().any(|buffer| name.ends_with(buffer)));
            if let Some(head) = shard.metadata.info(HEAD)
                && unread.contains(HEAD)
                && self.is_head_tied(&head.shape)
            {
                unread.remove(HEAD);
            }
            if let Some(name) = unread.first() {
                let others =
                    if unread.len() > 1 { format!(" and {} more", unread.len() - 1) } else { String::new() };
                let cause =
                    format!("the tensor {name}{others} would be ignored, so this model is not supported");
                return Err(ModelError::checkpoint(&shard.path, cause));
            }
        }
        Ok(())
    }

    fn is_head_tied(&self, shape: &[usize]) -> bool {
        let (Ok(head), Ok(embeddings)) = (self.tensor(HEAD, shape), self.tensor(EMBEDDINGS, shape)) else {
            return false;
        };
        let row = |tensor: &Tensor, row| {
            let mut values = vec![0.0; shape.last().copied().unwrap_or_default()];
            tensor.read_row(row, &mut values);
            values
        };
        (0..head.rows).all(|number| row(&head, number) == row(&embeddings, number))
    }
}

impl Shard {
    fn open(path: PathBuf) -> Result<Self, ModelError> {
        let read = || {
            let mut file = File::open(&path)?;
            let mut length = [0; 8];
            file.read_exact(&mut length)?;
            let mut header = Vec::new();
            (&file).take(u64::from_le_bytes(length).min(100_000_000)).read_to_end(&mut header)?;
            Ok((header, file.metadata()?.len()))
        };
        let (header, file_length) = read().map_err(ModelError::read(&path))?;
        let metadata: Metadata = serde_json::from_slice(&header)
            .map_err(|cause| ModelError::checkpoint(&path, format!("not a safetensors file: {cause}")))?;
        let data_start = 8 + header.len() as u64;
        if file_length.saturating_sub(data_start) < metadata.data_len() as u64 {
            return Err(ModelError::checkpoint(path, "the file is cut short"));
        }
        let unread = Mutex::new(metadata.tensors().into_keys().collect());
        Ok(Self { path, metadata, data_start, unread })
    }

    fn unread(&self) -> MutexGuard<'_, BTreeSet<String>> {
        self.unread.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Tensor {
    /// Fills the start of `values`.
    #[inline(always)]
    pub fn read_row(&self, row: usize, values: &mut [f32]) {
        let length = self.bytes.len() / self.rows;
        let bytes = &self.bytes[row * length..][..length];
        match self.dtype {
            Dtype::BF16 => convert(bytes, values, |bytes| widen(u16::from_le_bytes(bytes))),
            Dtype::F16 => convert(bytes, values, |bytes| f16::from_le_bytes(bytes).to_f32()),
            _ => convert(bytes, values, f32::from_le_bytes),
        }
    }
}

#[inline(always)]
fn convert<const SIZE: usize>(bytes: &[u8], values: &mut [f32], number: impl Fn([u8; SIZE]) -> f32) {
    for (value, &bytes) in values.iter_mut().zip(bytes.as_chunks().0) {
        *value = number(bytes);
    }
}
