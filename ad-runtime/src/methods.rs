//! The traits that generated code searches, unnamed so that they hide none of the user's.

pub use crate::crates::methods::*;
pub use crate::dispatch::Reborrow as _;
pub use crate::dispatch::twins::*;
#[cfg(feature = "nalgebra")]
pub use crate::linear::complex::{
    AlgebraRules as _, FunctionRules as _, LuRules as _, SquareRules as _,
};
pub use crate::real::methods::AsInherent as _;
pub use crate::typed::Subscript as _;

macro_rules! register {
    (@import $module:tt $($name:ident)*) => { $(register!(@traits $module $name);)* };
    (@traits [$($module:tt)*] $name:ident) => {
        pastey::paste! { pub use crate::$($module)*::{[<$name How>] as _, [<$name Rules>] as _}; }
    };
    (@list $module:tt $($name:ident)*) => { &[$(register!(@methods $module $name)),*] };
    (@methods [$($module:tt)*] $name:ident) => {
        pastey::paste! { crate::$($module)*::[<$name:upper _METHODS>] }
    };
    ($($(#[$only:meta])? $($module:ident)::+: $($name:ident)*;)*) => {
        $($(#[$only])? register!(@import [$($module)::+] $($name)*);)*

        /// Each module's methods. A test holds the manual to it.
        pub const __TABLE: &[(&str, &[&[&str]])] = &[
            ("real::methods", &[crate::real::methods::FLOAT_METHODS]),
            $($(#[$only])? (stringify!($($module)::+), register!(@list [$($module)::+] $($name)*)),)*
        ];
    };
}

register! {
    rules::adapters: Iterator;
    rules::array: Array;
    rules::collect: Extend;
    rules::cow: Cow;
    rules::entry: HashEntry HashOccupied HashVacant TreeEntry TreeOccupied TreeVacant;
    rules::heap: Heap;
    rules::into_iter: Positional Iterable;
    rules::iterator: Iterator;
    rules::maps: HashMap BTreeMap Hashed Ordered;
    rules::option: Option OptionRef OptionMut OptionOption OptionResult OptionPair Bool;
    rules::pointers: Owner Borrow Pointer BoxedSlice Clone OwnedSlice;
    rules::push: Push;
    rules::ranges: Range Bounded;
    rules::result: Result ResultRef ResultOption;
    rules::slice: Slice Concat Nested NestedVec;
    rules::sort: Sort;
    rules::tangent: Tangent;
    rules::vec: Vec Deque GrowableVec GrowableDeque;
    complex::methods: ComplexAlgebra ComplexAnalysis;
    #[cfg(feature = "nalgebra")]
    linear::access: MatrixAccess MatrixCopy SquareCopy SingleEntry VectorCopy Swizzles;
    #[cfg(feature = "nalgebra")]
    linear::algebra: MatrixAlgebra MatrixAnalysis SquareAlgebra VectorAlgebra SmallVector PlaneVector
        SpaceVector CommonAlgebra CommonAnalysis Trace;
    #[cfg(feature = "nalgebra")]
    linear::decompositions: Triangular Square Factorise Cholesky Lu SquareLu Qr SquareQr Invert Pivot
        LuSolve;
    #[cfg(feature = "nalgebra")]
    linear::edits: MatrixEdit MatrixUpdate VectorUpdate;
    #[cfg(feature = "nalgebra")]
    linear::geometry::methods: Unit RotationMatrix UnitQuaternionParts QuaternionParts PointParts Point
        SpacePoint PlanePoint Translation Quaternion UnitQuaternion UnitComplex Rotation SpaceIsometry
        PlaneIsometry MatrixIsometry SpaceRotation PlaneRotation;
    #[cfg(feature = "sparse")]
    linear::sparse::cholesky: SparseCholesky;
    #[cfg(feature = "sparse")]
    linear::sparse::matrices: Csc Csr Coo;
    #[cfg(feature = "mpi")]
    ranks: Ranks;
    #[cfg(feature = "nalgebra")]
    linear::geometry::edits: PointCast TranslationCast RotationCast QuaternionCast UnitQuaternionCast
        UnitComplexCast PlaneIsometryCast SpaceIsometryCast PointMap QuaternionEdit UnitQuaternionEdit
        RotationEdit PlaneIsometryEdit SpaceIsometryEdit QuaternionLength UnitQuaternionLength
        UnitVectorLength;
    #[cfg(feature = "nalgebra")]
    linear::geometry::homogeneous: PlaneTransform SpaceTransform PlaneDirection SpaceDirection PlaneMap
        SpaceMap;
    #[cfg(feature = "nalgebra")]
    linear::complex: ComplexMatrix;
    #[cfg(feature = "nalgebra")]
    linear::functions: MatrixFunction;
    #[cfg(feature = "nalgebra")]
    linear::outputs: PointwiseIntoOutput IntoOutput InPlace SquareInPlace VectorInPlace;
    #[cfg(feature = "nalgebra")]
    linear::pivoted: ColumnPivoting ColumnPivoted FullPivoting FullyPivoted PivotedDeterminant;
    #[cfg(feature = "nalgebra")]
    linear::reshaping: Reshaping Resize ResizeRows ResizeColumns ResizeDynamicColumns Picking;
    #[cfg(feature = "nalgebra")]
    linear::spectra: Symmetric SymmetricEigen Rectangular Svd;
    #[cfg(feature = "nalgebra")]
    linear::views: MatrixView;
    #[cfg(feature = "rayon")]
    parallel::methods: ParallelSlice IntoParallel Parallel;
}
