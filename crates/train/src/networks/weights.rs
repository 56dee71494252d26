//! Makes a network's parameters, and moves them to and from a safetensors file.

use std::path::Path;

use burn::module::{Module, ModuleMapper, Param, ParamId};
use burn::tensor::{Device, Tensor, TensorData};
use notewright_model::ModelError;
use notewright_model::decoder::Checkpoint;
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensorError};

use crate::TrainError;
use crate::ops::values;

/// Values come from a seed and ids from a count, so that a network is the same on every device and in every run.
pub struct Initializer {
    random: fastrand::Rng,
    made: u64,
    pub device: Device,
}

impl Initializer {
    pub fn new(seed: u64, device: &Device) -> Self {
        Self { random: fastrand::Rng::with_seed(seed), made: 0, device: device.clone() }
    }

    pub fn given<const D: usize>(&mut self, shape: [usize; D], values: Vec<f32>) -> Param<Tensor<D>> {
        self.made += 1;
        let mut parameter =
            Param::from_tensor(Tensor::from_data(TensorData::new(values, shape), &self.device));
        parameter.id = ParamId::from(self.made);
        parameter
    }

    pub fn constant<const D: usize>(&mut self, shape: [usize; D], value: f32) -> Param<Tensor<D>> {
        self.given(shape, vec![value; shape.iter().product()])
    }

    pub fn uniform<const D: usize>(&mut self, shape: [usize; D], variance: f32) -> Param<Tensor<D>> {
        let reach = (3.0 * variance).sqrt();
        let values = (0..shape.iter().product()).map(|_| (self.random.f32() * 2.0 - 1.0) * reach).collect();
        self.given(shape, values)
    }

    pub fn glorot(&mut self, inputs: usize, outputs: usize) -> Param<Tensor<2>> {
        self.uniform([inputs, outputs], 2.0 / (inputs + outputs) as f32)
    }
}

/// A tensor to be stored.
pub struct Stored {
    pub name: String,
    pub shape: Vec<usize>,
    pub bytes: Vec<u8>,
}

/// Each parameter is named by its path in the module.
pub fn save_weights(module: &impl Module, path: &Path) -> Result<(), TrainError> {
    let mut saver = ByName { path: Vec::new(), action: Save(Vec::new()) };
    module.valid().map(&mut saver);
    write_tensors(&saver.action.0, Dtype::F32, path)
}

pub fn load_weights<M: Module>(module: M, path: &Path) -> Result<M, TrainError> {
    let mut loader = ByName { path: Vec::new(), action: Load { file: Checkpoint::file(path)?, fault: None } };
    let module = module.map(&mut loader);
    loader.action.fault.map_or_else(|| loader.action.file.refuse_unread(), Err)?;
    Ok(module)
}

pub fn write_tensors(tensors: &[Stored], dtype: Dtype, path: &Path) -> Result<(), TrainError> {
    let serialize = || {
        let views =
            tensors.iter().map(|it| Ok((&it.name, TensorView::new(dtype, it.shape.clone(), &it.bytes)?)));
        // `transformers` refuses a file without this mark.
        let format = [("format".to_owned(), "pt".to_owned())].into();
        safetensors::serialize(views.collect::<Result<Vec<_>, SafeTensorError>>()?, Some(format))
    };
    crate::files::replace(path, &serialize().map_err(TrainError::damaged(path))?)
}

struct ByName<A> {
    path: Vec<String>,
    action: A,
}

trait Action {
    fn act<const D: usize>(&mut self, name: String, tensor: Tensor<D>) -> Tensor<D>;
}

struct Save(Vec<Stored>);

struct Load {
    file: Checkpoint,
    fault: Option<ModelError>,
}

impl<A: Action> ModuleMapper for ByName<A> {
    fn enter_module(&mut self, name: &str, _container: &str) {
        self.path.push(name.to_owned());
    }

    fn exit_module(&mut self, _name: &str, _container: &str) {
        self.path.pop();
    }

    fn map_float<const D: usize>(&mut self, parameter: Param<Tensor<D>>) -> Param<Tensor<D>> {
        parameter.map(|tensor| self.action.act(self.path.join("."), tensor))
    }
}

impl Action for Save {
    fn act<const D: usize>(&mut self, name: String, tensor: Tensor<D>) -> Tensor<D> {
        let bytes = values(tensor.clone()).into_iter().flat_map(f32::to_le_bytes).collect();
        self.0.push(Stored { name, shape: tensor.dims().to_vec(), bytes });
        tensor
    }
}

impl Action for Load {
    fn act<const D: usize>(&mut self, name: String, old: Tensor<D>) -> Tensor<D> {
        match self.file.values(&name, &old.dims()) {
            Ok(values) => Tensor::from_data(TensorData::new(values, old.dims()), &old.device())
                .set_require_grad(old.is_require_grad()),
            Err(fault) => {
                self.fault.get_or_insert(fault);
                old
            }
        }
    }
}
