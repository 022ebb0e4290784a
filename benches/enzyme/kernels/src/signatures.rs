//! The kernels' types, for both sides of the link.
//!
//! Each side compiles its own copy of the objectives' structs. One compiler lays them out alike.

use crate::objectives::ba::{Scene, SparseMatrix};
use crate::objectives::gmm::{Mixture, Wishart};
use crate::objectives::ht::{Measurements, Model, Pose, Shares};
use crate::objectives::lstm::Network;
use crate::objectives::saddle::Point;

pub type Ba = fn(&Scene, &mut SparseMatrix);
pub type Gmm = fn(&Mixture, &[f64], &Wishart, &mut Mixture);
/// It gives the Jacobian column after column.
pub type Ht = fn(&Pose, &[Shares], &Model, &Measurements) -> Vec<f64>;
pub type Kmeans = fn(&[f64], &[f64], usize, &[f64]) -> (Vec<f64>, Vec<f64>);
pub type Lse = fn(&[f64], &mut [f64]);
pub type Lstm = fn(&Network, &[f64], &mut Network);
pub type Saddle = fn(Point) -> [Point; 2];
pub type Scalar = fn(f64) -> f64;
/// The gradient of a function of a vector and a count.
pub type Counted = fn(&[f64], usize, &mut [f64]);
