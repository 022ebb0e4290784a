//! nalgebra's matrices and geometry.

mod dynamic;
mod fixed;
mod geometry;
mod shapes;

pub mod methods {
    pub use super::dynamic::{
        CholeskyRules as _, DMatrixRules as _, DMatrixRulesByPath as _, DVectorEntries as _,
        DVectorEntriesByPath as _, DVectorRules as _, Factorisations as _,
    };
    pub use super::fixed::{
        ConstructorsByPath as _, Matrix2Rules as _, Matrix3Rules as _, SMatrixRules as _,
        SquareRules as _, Vector2RulesByPath as _, Vector3Rules as _, Vector3RulesByPath as _,
    };
    pub use super::geometry::{
        IsometryRulesByPath as _, PointRulesByPath as _, RotationRules as _,
        RotationRulesByPath as _,
    };
}
