//! Fits overlapping peaks to a noisy spectrum with levenberg-marquardt.
//!
//! Given a path, it draws the fit there: `cargo run --example least_squares docs/fit.svg`.

mod plot;

use ad_runtime::prelude::*;
use levenberg_marquardt::{LeastSquaresProblem, LevenbergMarquardt};
use lm_nalgebra::{DMatrix, DVector, Dyn, storage::Owned};
use std::error::Error;

#[derive(Clone, Tangent)]
struct Peak {
    height: f64,
    centre: f64,
    width: f64,
}

#[derive(Clone, Tangent)]
struct Spectrum {
    baseline: f64,
    peaks: Vec<Peak>,
}

#[differentiate]
impl Spectrum {
    fn at(&self, x: f64) -> f64 {
        let term = |peak: &Peak| peak.height / (1.0 + ((x - peak.centre) / peak.width).powi(2));
        self.baseline + self.peaks.iter().map(term).sum::<f64>()
    }

    fn residuals(&self, #[tangent(skip)] samples: &[(f64, f64)]) -> Vec<f64> {
        samples.iter().map(|&(x, y)| self.at(x) - y).collect()
    }
}

struct Fit<'a> {
    model: Spectrum,
    samples: &'a [(f64, f64)],
}

// The solver has its own version of nalgebra. Both store a matrix by column, so slices join them.
impl LeastSquaresProblem<f64, Dyn, Dyn> for Fit<'_> {
    type ParameterStorage = Owned<f64, Dyn>;
    type ResidualStorage = Owned<f64, Dyn>;
    type JacobianStorage = Owned<f64, Dyn, Dyn>;

    fn set_params(&mut self, parameters: &DVector<f64>) {
        self.model.set_flat(parameters.as_slice());
    }

    fn params(&self) -> DVector<f64> {
        DVector::from_vec(self.model.to_flat())
    }

    fn residuals(&self) -> Option<DVector<f64>> {
        Some(DVector::from_vec(self.model.residuals(self.samples)))
    }

    fn jacobian(&self) -> Option<DMatrix<f64>> {
        let slopes = jacobian!(|model| model.residuals(self.samples), &self.model);
        Some(DMatrix::from_column_slice(slopes.nrows(), slopes.ncols(), slopes.as_slice()))
    }
}

fn spectrum(baseline: f64, peaks: [[f64; 3]; 3]) -> Spectrum {
    let peaks = peaks.map(|[height, centre, width]| Peak { height, centre, width });
    Spectrum { baseline, peaks: peaks.into() }
}

fn main() -> Result<(), Box<dyn Error>> {
    let truth = spectrum(0.2, [[1.0, 3.0, 0.5], [0.6, 4.4, 0.4], [0.8, 7.2, 0.7]]);
    let start = spectrum(0.0, [[0.5, 2.4, 0.8], [0.5, 5.0, 0.8], [0.5, 8.0, 0.8]]);
    let sample = |index: i32| {
        let x = f64::from(index) / 12.0;
        (x, truth.at(x) + 0.04 * f64::from(index * index).sin())
    };
    let samples: Vec<_> = (0..=120).map(sample).collect();

    let (Fit { model: fit, .. }, report) =
        LevenbergMarquardt::new().minimize(Fit { model: start.clone(), samples: &samples });
    println!("{:?} after {} evaluations", report.termination, report.number_of_evaluations);
    println!("\n      baseline{}", "   height  centre   width".repeat(truth.peaks.len()));
    for (name, model) in [("start", &start), ("fit", &fit), ("truth", &truth)] {
        print!("{name:<5} {:8.3}", model.baseline);
        for Peak { height, centre, width } in &model.peaks {
            print!("{height:9.3} {centre:7.3} {width:7.3}");
        }
        println!();
    }
    assert!(report.termination.was_successful(), "the solver gave up");
    let is_near = |(got, want): (f64, f64)| (got - want).abs() < 0.05;
    assert!(fit.to_flat().into_iter().zip(truth.to_flat()).all(is_near), "the fit is wrong");

    // A test runner passes its filters and options, which are no paths to draw to.
    if let Some(path) = std::env::args().nth(1).filter(|path| path.ends_with(".svg")) {
        plot::draw(&path, &samples, |x| start.at(x), |x| fit.at(x))?;
        println!("\ndrew {path}");
    }
    Ok(())
}
