//! Gradient of an autoencoder's loss, in ndarray's products, broadcasts, maps and slices.

use everyday::prelude::*;
use ndarray::{Array1, Array2, Axis, s};

#[derive(Tangent, Clone)]
struct Dense {
    weights: Array2<f64>,
    biases: Array1<f64>,
}

#[derive(Tangent, Clone)]
struct Autoencoder {
    encoder: Dense,
    decoder: Dense,
}

#[differentiate]
impl Dense {
    fn apply(&self, batch: &Array2<f64>) -> Array2<f64> {
        batch.dot(&self.weights) + &self.biases
    }
}

#[differentiate]
impl Autoencoder {
    /// The misfit, a penalty on each code's mean, and one on the roughness of what is decoded.
    fn loss(&self, batch: &Array2<f64>) -> f64 {
        let codes = self.encoder.apply(batch).mapv(|z| z / (1.0 + z.abs()));
        let decoded = self.decoder.apply(&codes);
        let misfit = (&decoded - batch).mapv(|gap| gap * gap).sum();
        let activity = codes.sum_axis(Axis(0)) / batch.nrows() as f64;
        let steps = &decoded.slice(s![.., 1..]) - &decoded.slice(s![.., ..-1]);
        misfit + activity.dot(&activity) + 0.1 * (&steps * &steps).sum()
    }
}

fn main() {
    let mut rng = everyday::Rng(14);
    let mut matrix = |rows, columns| Array2::from_shape_fn((rows, columns), |_| 0.2 * rng.normal());
    let batch = matrix(128, 48);
    let mut dense = |inputs, outputs| Dense {
        weights: matrix(inputs, outputs),
        biases: matrix(1, outputs).row(0).to_owned(),
    };
    let network = Autoencoder { encoder: dense(48, 16), decoder: dense(16, 48) };
    everyday::gradient(
        "autoencoder",
        &network,
        |network| network.loss(&batch),
        |network| gradient!(|network| network.loss(&batch), network),
    );
}
