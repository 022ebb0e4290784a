//! The names from std that the macro knows.

pub const FLOAT_TYPES: &[&str] = &["f32", "f64"];

pub const INTEGER_TYPES: &[&str] =
    &["u8", "u16", "u32", "u64", "u128", "usize", "i8", "i16", "i32", "i64", "i128", "isize"];

/// Whether the words of `list` include `name`.
pub fn among(list: &str, name: &str) -> bool {
    list.split_whitespace().any(|word| word == name)
}

/// Traits that make a type parameter a float. Their methods can be called by path.
pub const FLOAT_TRAITS: &str = "Real Float FloatCore RealField NdFloat";

/// Float methods that return a float, by the number of their arguments.
pub const FLOAT_METHODS: [&str; 3] = [
    "abs recip sqrt cbrt exp exp2 exp_m1 ln ln_1p log2 log10 sin cos tan asin acos atan sinh cosh tanh
     asinh acosh atanh to_degrees to_radians fract next_up next_down floor ceil round round_ties_even
     trunc signum",
    "powi powf log hypot atan2 max min copysign midpoint div_euclid rem_euclid",
    "mul_add clamp",
];

pub fn float_method_arguments(name: &str) -> Option<usize> {
    FLOAT_METHODS.iter().position(|list| among(list, name))
}

/// Associated functions of float types that return a float.
pub const FLOAT_CONSTRUCTORS: &str = "zero one epsilon infinity neg_infinity nan";

pub const FLOAT_PREDICATES: &str = "is_nan is_finite is_infinite is_normal is_sign_positive \
    is_sign_negative total_cmp partial_cmp";

pub const INTEGER_METHODS: &str = "min max pow abs abs_diff div_ceil rem_euclid saturating_add \
    saturating_sub wrapping_add wrapping_sub";

/// Methods that no one writes with `&mut self`. A derivative that does take it is refused.
pub const READERS: &str = "len is_empty iter get first last windows chunks chunks_exact split_at \
    split_first split_last chunk_by
    to_vec to_owned as_slice as_ref concat contains contains_key keys values is_some is_none \
    is_ok is_err
    partition_point binary_search_by sin_cos to_flat zero_tangent copied cloned
    nrows ncols shape norm norm_sqr norm_squared dot cross component_mul component_div clone_owned
    into_owned determinant trace column_iter row_iter par_iter par_chunks par_chunks_exact
    par_windows";

/// Whether a method of this name is taken not to have `&mut self`.
pub fn is_reader(name: &str) -> bool {
    [READERS, FLOAT_PREDICATES, CASTS].iter().any(|list| among(list, name))
        || float_method_arguments(name).is_some()
}

/// Methods of std that take `&mut self`.
pub const WRITERS: &str = "push pop insert remove swap swap_remove clear truncate resize extend \
    extend_from_slice append drain retain fill copy_from_slice reverse sort_by sort_unstable_by
    set_flat move_along next entry push_back push_front pop_back pop_front copy_from fill_diagonal
    set_row set_column axpy gemv gemm ger as_mut_slice by_ref get_or_insert make_contiguous
    next_back next_if pop_if nth_back pop_first pop_last remove_entry split_at_mut_checked split_off
    splice take_if to_mut pop_front_if pop_back_if";

/// Methods of slices whose closure only decides an order, and runs many times for each element.
pub const ORDERINGS: &str = "sort_by sort_unstable_by sort_by_key sort_unstable_by_key \
    select_nth_unstable_by partition_point binary_search_by binary_search_by_key";

/// The methods with rules that a `Vec` and an array have only by way of their slice.
pub const SLICE_METHODS: &str = "binary_search_by binary_search_by_key chunks chunks_exact \
    chunks_exact_mut chunks_mut clone_from_slice concat copy_from_slice copy_within fill fill_with \
    first first_mut get get_mut iter iter_mut last last_mut partition_point rchunks rchunks_mut repeat \
    reverse rotate_left rotate_right select_nth_unstable_by sort sort_by sort_by_cached_key \
    sort_by_key sort_unstable sort_unstable_by sort_unstable_by_key split_at split_at_checked \
    split_at_mut split_at_mut_checked split_first split_first_mut split_last split_last_mut swap \
    swap_with_slice to_vec windows array_windows as_chunks as_flattened first_chunk last_chunk \
    split_first_chunk split_last_chunk get_disjoint_mut get_unchecked get_unchecked_mut \
    chunk_by split rchunks_exact";

/// Un-annotated calls that would hide a float in a result that looks inactive.
pub const SMUGGLERS: &str = "to_bits to_ne_bytes to_le_bytes to_be_bytes integer_decode transmute \
    transmute_copy as_ptr as_mut_ptr";

/// Calls that may return a map or a set of their items.
pub const COLLECTORS: &str = "collect from_iter unzip partition";

/// Methods of maps and sets whose first argument gives them keys.
pub const INSERTERS: &str = "insert entry extend";

/// Methods that make their last argument an item of their receiver.
pub const STORERS: &str = "push push_back push_front insert replace get_or_insert or_insert";

/// Methods that a range has only if it counts.
pub const COUNTERS: &str = "into_iter into_par_iter rev step_by map filter filter_map flat_map \
    zip enumerate fold for_each collect";

/// Methods that a smart pointer has itself, so that lookup must not go through it.
pub const POINTER_METHODS: &str =
    "as_ref as_mut borrow borrow_mut deref deref_mut as_deref into_iter into_par_iter";

/// The traits of the binary operators, and their tokens.
const OPERATOR_TRAITS: [(&str, &str); 10] = [
    ("Add", "+"),
    ("Sub", "-"),
    ("Mul", "*"),
    ("Div", "/"),
    ("Rem", "%"),
    ("BitAnd", "&"),
    ("BitOr", "|"),
    ("BitXor", "^"),
    ("Shl", "<<"),
    ("Shr", ">>"),
];

pub fn operator_token(name: &str) -> Option<&'static str> {
    OPERATOR_TRAITS.iter().find(|entry| entry.0 == name).map(|entry| entry.1)
}

/// The operator's trait, and whether it assigns, if the name is that of its method.
pub fn operator_method(name: &str, arguments: usize) -> Option<(&'static str, bool)> {
    let (stem, assigns) = name.strip_suffix("_assign").map_or((name, false), |stem| (stem, true));
    let traits = match arguments {
        0 if !assigns => vec!["Neg", "Not"],
        1 => Vec::from(OPERATOR_TRAITS.map(|entry| entry.0)),
        _ => return None,
    };
    traits.into_iter().find(|name| name.to_lowercase() == stem).map(|name| (name, assigns))
}

/// The operators that a trait of num-traits or nalgebra implies, but for `%`, which few number types have.
pub fn implied_operators(name: &str) -> &'static str {
    match name {
        "Num" | "NumOps" | "NumRef" | "Unsigned" => "Add Sub Mul Div",
        "Signed" => "Add Sub Mul Div Neg",
        "ClosedAdd" => "Add",
        "ClosedSub" => "Sub",
        "ClosedMul" => "Mul",
        "ClosedDiv" => "Div",
        "ClosedNeg" => "Neg",
        "ClosedAddAssign" => "Add AddAssign",
        "ClosedSubAssign" => "Sub SubAssign",
        "ClosedMulAssign" => "Mul MulAssign",
        "ClosedDivAssign" => "Div DivAssign",
        "NumAssignOps" => "AddAssign SubAssign MulAssign DivAssign",
        "NumAssign" | "NumAssignRef" => "Add Sub Mul Div AddAssign SubAssign MulAssign DivAssign",
        "ComplexField" | "SimdComplexField" => {
            "Add Sub Mul Div Neg AddAssign SubAssign MulAssign DivAssign"
        }
        _ => "",
    }
}

/// Traits of std and num-traits that often bound a type parameter. None is annotated.
pub const FOREIGN_BOUNDS: &str = "Copy Clone Debug Display Default PartialEq Eq PartialOrd Ord \
    Hash Send Sync Sized Any Fn FnMut FnOnce Iterator IntoIterator ExactSizeIterator
    DoubleEndedIterator From Into TryFrom TryInto AsRef AsMut Borrow Deref DerefMut Index IndexMut
    RangeBounds Sum Product Neg Zero One Tangent ToPrimitive NumCast AsPrimitive";

/// The methods of iterators that have rules, and may be the first call on a user's own.
pub const ITERATOR_METHODS: &str = "all any chain cloned collect copied count enumerate filter \
    filter_map find find_map flat_map flatten fold for_each fuse inspect into_iter last map
    map_while max_by max_by_key min_by min_by_key next next_back nth nth_back partition peekable
    position product reduce rev rfind rfold scan skip skip_while step_by sum take take_while
    try_fold try_for_each unzip zip";

/// Methods of std and itertools whose argument is anything that can be iterated.
pub const JOINERS: &str = "chain extend zip zip_eq interleave cartesian_product";

/// Methods that call their closure once on each item of their receiver.
pub const MAPS: &str = "map mapv mapv_into filter_map flat_map map_while and_then for_each";

/// Methods of anyhow and eyre that turn an `Option` or a `Result` into a `Result` with a message.
pub const CONTEXTS: &str = "context with_context wrap_err wrap_err_with ok_or_eyre";

/// The methods of `Tangent`, `ToOwned` and `Clone` that have one rule for all types.
pub const UNIVERSAL_METHODS: &str = "to_flat set_flat move_along zero_tangent to_owned clone_from";

pub const CONVERSION_METHODS: &str = "into try_into";

/// The methods of num-traits that turn a float into another number.
pub const CASTS: &str = "to_f32 to_f64 as_";

/// Traits whose methods may be called by path, with the receiver first.
pub const METHOD_TRAITS: &str = "Clone Into Iterator IntoIterator ToOwned";

/// Macros that only look at their arguments.
pub const OBSERVERS: &str = "assert assert_eq assert_ne debug_assert debug_assert_eq \
    debug_assert_ne panic unreachable todo unimplemented print println eprint eprintln format \
    format_args write writeln stringify assert_relative_eq assert_abs_diff_eq assert_ulps_eq
    anyhow format_err eyre";

/// Whether the macro is known to hide no `return`.
pub fn is_known_macro(name: &str) -> bool {
    [OBSERVERS, LOGGERS, MATRIX_MACROS, "vec matches dbg izip iproduct cfg"]
        .iter()
        .any(|list| among(list, name))
        || crate::operator::Operator::named(name).is_some()
}

/// Macros of std that never finish.
pub const DIVERGERS: &str = "panic unreachable todo unimplemented";

/// Methods of `Result` that return its error, and those whose first argument is given it.
pub const ERROR_GETTERS: &str = "err unwrap_err expect_err";
pub const ERROR_HANDLERS: &str =
    "unwrap_or_else or_else map_or_else map_err inspect_err is_err_and";

/// The macros of log and tracing.
pub const LOGGERS: &str = "trace debug info warn error";

/// Functions with rules that take a closure.
pub const GENERATORS: &str = "from_fn from_fn_generic from_shape_fn successors repeat_with \
    max_by min_by";

/// Methods that start a visible chain.
pub const ITERATOR_SOURCES: &str =
    "iter iter_mut into_iter windows chunks chunks_exact chunks_mut chunks_exact_mut";

/// The types of those, by their modules. A bare name could be the user's own.
pub const SEQUENCE_ITERATORS: &str = "slice::Iter slice::IterMut slice::Windows slice::Chunks \
    slice::ChunksExact slice::ChunksMut slice::ChunksExactMut vec::IntoIter vec_deque::Iter";

/// Methods whose result borrows their receiver.
pub const BORROWERS: &str = "iter iter_mut windows chunks chunks_exact get first last split_at \
    split_first split_last keys values as_slice as_mut_slice as_ref as_deref as_str as_bytes as_path
    chars bytes lines trim split";

/// Methods that lead into a `Mutex` or an `RwLock`.
pub const LOCKS: &str = "lock try_lock read try_read into_inner";

/// Methods whose result holds a lock, or the borrow of a cell.
pub const GUARDS: &str = "lock try_lock read write borrow borrow_mut";

/// Methods whose result's type is often inferred from the context.
pub const INFERRED_RESULTS: &str =
    "collect collect_tuple sum sum1 product product1 unzip parse ok_or ok_or_else map_err as_";

/// Adapters that keep the items, and their structure.
pub const SELECTORS: &str = "rev skip take step_by filter skip_while take_while";

/// How many parameters the closure has that a method of `count` arguments takes at `position`.
pub fn closure_arity(method: &str, position: usize, count: usize) -> Option<usize> {
    // rayon's takes an identity first.
    if (method, count) == ("reduce", 2) {
        return Some(2 * position);
    }
    const TABLE: [(&str, usize, usize); 7] = [
        ("map for_each filter filter_map flat_map and_then any all find find_map rfind position \
            rposition
          take_while skip_while map_while inspect try_for_each partition is_some_and is_none_or \
          is_ok_and
          is_err_and map_err retain retain_mut max_by_key min_by_key sort_by_key sort_unstable_by_key
          sort_by_cached_key partition_point binary_search_by and_modify next_if pop_if take_if
          pop_front_if pop_back_if
          mapv mapv_into mapv_inplace map_inplace sorted_by_key dedup_by_key", 0, 1),
        ("reduce reduce_with max_by min_by sort_by sort_unstable_by dedup_by sorted_by chunk_by", 0, 2),
        ("fold try_fold rfold scan select_nth_unstable_by", 1, 2),
        ("map_or map_or_else", 1, 1),
        ("zip_map", 1, 2),
        ("then or_insert_with get_or_insert_with fill_with ok_or_else", 0, 0),
        ("resize_with", 1, 0),
    ];
    TABLE.iter().find(|(names, at, _)| *at == position && among(names, method)).map(|entry| entry.2)
}

/// A free function of std that has a rule.
pub struct Standard {
    pub module: &'static str,
    pub name: &'static str,
    pub companion: &'static str,
    /// Any generic arguments that it accepts.
    pub arguments: &'static str,
}

const fn standard(
    module: &'static str,
    name: &'static str,
    companion: &'static str,
    arguments: &'static str,
) -> Standard {
    Standard { module, name, companion, arguments }
}

pub const STANDARD_FUNCTIONS: &[Standard] = &[
    standard("mem", "swap", "swap", "()"),
    standard("mem", "replace", "replace", "()"),
    standard("mem", "take", "take", "()"),
    standard("mem", "drop", "drop", "()"),
    standard("hint", "black_box", "black_box", "()"),
    standard("convert", "identity", "identity", "()"),
    standard("cmp", "max", "max", "()"),
    standard("cmp", "min", "min", "()"),
    standard("cmp", "max_by", "max_by", "(), fn(&(), &()) -> ::core::cmp::Ordering"),
    standard("cmp", "min_by", "min_by", "(), fn(&(), &()) -> ::core::cmp::Ordering"),
    standard("slice", "from_ref", "from_ref", "()"),
    standard("array", "from_fn", "array_from_fn", "(), 0, fn(usize)"),
    standard("iter", "from_fn", "iter_from_fn", "(), fn() -> Option<()>"),
    standard("iter", "zip", "zip", "[(); 0], [(); 0]"),
    standard("iter", "successors", "successors", "(), fn(&()) -> Option<()>"),
    standard("iter", "once", "once", "()"),
    standard("iter", "repeat", "repeat", "()"),
    standard("iter", "repeat_with", "repeat_with", "(), fn()"),
    standard("iter", "repeat_n", "repeat_n", "()"),
];

/// Macros of nalgebra that list a matrix's entries by row.
pub const MATRIX_MACROS: &str = "vector dvector point matrix dmatrix";

/// Whether `owner::name` is a method of nalgebra or num-complex, or means the same as one.
pub fn is_library_method(owner: &str, name: &str) -> bool {
    const OWNERS: &str = "Complex Vector RowVector SVector DVector OVector Matrix SMatrix DMatrix \
        OMatrix Point Quaternion UnitQuaternion Rotation Translation Isometry Unit";
    const METHODS: &str = "norm norm_sqr norm_squared magnitude magnitude_squared arg conj inv exp \
        ln sqrt sin cos sum dot cross normalize transpose trace determinant try_inverse inverse \
        scaled_axis angle into_inner into_owned clone_owned conjugate to_homogeneous \
        to_matrix to_rotation_matrix euler_angles inv_mul rotation_to angle_to transform_point \
        transform_vector inverse_transform_point inverse_transform_vector";
    const COMPLEX: &str = "l1_norm scale unscale powu powc expf finv fdiv to_polar";
    let owner = owner.trim_end_matches(|last: char| last.is_ascii_digit());
    among(OWNERS, owner) && among(METHODS, name)
        || owner == "Complex" && (among(COMPLEX, name) || float_method_arguments(name).is_some())
}

/// Methods of rayon that give each item to a closure, until it has an answer.
pub const PARALLEL_SEARCHES: &str = "any all try_for_each try_for_each_with try_for_each_init \
    position_any position_first position_last find_map_any find_map_first find_map_last";

/// The method of std that is the serial twin of one that starts a parallel iterator.
pub fn serial_twin(name: &str) -> Option<&str> {
    let twin = if name == "into_par_iter" { "into_iter" } else { name.strip_prefix("par_")? };
    among(ITERATOR_SOURCES, twin).then_some(twin)
}
