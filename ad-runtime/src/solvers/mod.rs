//! The linear algebra of `implicit!` and the sparse operators. It sees functions of flat floats, and
//! knows nothing of shadows.

mod lu;
#[cfg(any(feature = "sparse", feature = "mpi"))]
mod planes;
mod root;
#[cfg(feature = "sparse")]
mod sparsity;

pub use lu::{Factors, Lu};
#[cfg(any(feature = "sparse", feature = "mpi"))]
pub use planes::by_planes;
pub use root::{Candidate, Residual};
#[cfg(feature = "sparse")]
pub use sparsity::{Compressible, Sparsity};
