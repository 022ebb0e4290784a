//! How a variable of each type starts, and how it reaches the result.

use super::scope::Type;

pub struct Declaration {
    /// An annotation that suits all the values.
    pub spelling: Option<&'static str>,
    pub values: &'static [&'static str],
}

pub fn of(ty: Type) -> Option<Declaration> {
    let (spelling, values): (_, &[_]) = match ty {
        Type::Float => (
            Some("f64"),
            &["$float", "$float", "$effect", "$real * $real2", "blend($literal, $float)"],
        ),
        Type::Int => (Some("usize"), &["$int"]),
        Type::Seq | Type::Stack => (
            Some("Vec<f64>"),
            &[
                "$seq.to_vec()",
                "$long[2..].to_vec()",
                "$long[$int.min($long.len())..].to_vec()",
                "Vec::<f64>::new()",
                "vec![$float; $int]",
                "vec![0.25_f64; $seq.len()]",
                "$seq.iter().copied().filter(|#t| *#t > 0.1).collect::<Vec<f64>>()",
            ],
        ),
        Type::Long => (
            None,
            &["[$float, $float]", "[$float, $literal, $float]", "[$float; 5]", "$long.to_vec()"],
        ),
        Type::Array => (
            Some("[f64; 3]"),
            &["[$float, $float, $float]", "[$float, $literal, $real]", "[$float; 3]"],
        ),
        Type::Vec => (
            Some("Vec<f64>"),
            &[
                "$long.to_vec()",
                "$long.to_vec()",
                "vec![$float, $float, $literal]",
                "vec![$float; $int + 2]",
                "table()",
                "vec![0.25_f64; $long.len()]",
                "$long.iter().map(|#t| $float<#t: &real>).collect::<Vec<_>>()",
                "[&$long[..], &$seq[..]].concat()",
            ],
        ),
        Type::Grid => (
            Some("Vec<Vec<f64>>"),
            &["vec![$long.to_vec(); 2]", "vec![vec![$float; 3], vec![0.5, $float]]"],
        ),
        Type::Deque => (None, &["std::collections::VecDeque::from(vec![$float, $float])"]),
        Type::Map => (None, &["std::collections::BTreeMap::from([(1_usize, $float)])"]),
        Type::Option => (
            Some("Option<f64>"),
            &["Some($float)", "None::<f64>", "$test.then(|| $float)", "$seq.get($int).copied()"],
        ),
        Type::Shape => (
            Some("Shape"),
            &[
                "Shape::Circle($float)",
                "if $test { Shape::Point } else { Shape::Circle($float) }",
                "Shape::Frame { height: $float, holes: $int, width: $float }",
            ],
        ),
        Type::Body => (
            Some("Body"),
            &[
                "Body::new($float, &[$float, $literal])",
                "Body { charge: Some($float), ..Body::new($float, &$long[..]) }",
            ],
        ),
        Type::Pair => (Some("Pair"), &["Pair($float, $float)", "Pair($literal, $float)"]),
        Type::Tuple => (Some("(f64, f64)"), &["($float, $float)", "$float.sin_cos()"]),
        Type::Boxed => (Some("Box<f64>"), &["Box::new($float)"]),
        Type::Fn | Type::FnMut | Type::Exit | Type::Return => return None,
    };
    Some(Declaration { spelling, values })
}

/// A float that depends on all of the variable `@`.
pub fn summary(ty: Type) -> &'static str {
    match ty {
        Type::Int => "(@ as f64)",
        Type::Seq | Type::Stack | Type::Long | Type::Array | Type::Vec => "weigh(&@)",
        Type::Grid => "weigh(&@.concat())",
        Type::Deque => "weigh(@.make_contiguous())",
        Type::Map => "@.values().sum::<f64>()",
        Type::Option => "@.unwrap_or(0.5)",
        Type::Shape => "@.area()",
        Type::Body => "@.energy()",
        Type::Pair | Type::Tuple => "@.0 * @.1",
        Type::Boxed => "*@",
        _ => "@",
    }
}
