//! What the attributes need to know about a field.

use syn::{Field, GenericArgument, ItemStruct, PathArguments, Type, parse_quote};

/// The last word of a type's path: `Vec` for `std::vec::Vec<T>`.
pub(crate) fn type_name(ty: &Type) -> String {
    match ty {
        Type::Path(ty) => ty.path.segments.last().map(|segment| segment.ident.to_string()).unwrap_or_default(),
        Type::Group(group) => type_name(&group.elem),
        _ => String::new(),
    }
}

/// `T`, if the type is `wrapper<T>`.
pub(crate) fn argument_of<'a>(ty: &'a Type, wrapper: &str) -> Option<&'a Type> {
    let path = match ty {
        Type::Path(path) => path,
        Type::Group(group) => return argument_of(&group.elem, wrapper),
        _ => return None,
    };
    let segment = path.path.segments.last().filter(|segment| segment.ident == wrapper)?;
    let PathArguments::AngleBracketed(arguments) = &segment.arguments else { return None };
    match arguments.args.first()? {
        GenericArgument::Type(inner) => Some(inner),
        _ => None,
    }
}

pub(crate) fn is_tagged(field: &Field) -> bool {
    field.attrs.iter().any(|attr| attr.path().is_ident("tag"))
}

/// Gives `goal: GoalId` and its like the comment that they would otherwise repeat a hundred times.
pub(crate) fn document_ids(item: &mut ItemStruct) {
    for field in item.fields.iter_mut().filter(|field| !field.attrs.iter().any(|attr| attr.path().is_ident("doc"))) {
        let ty = type_name(argument_of(&field.ty, "Option").unwrap_or(&field.ty));
        let noun = match ty.strip_suffix("Id") {
            Some(noun @ ("Goal" | "Turn" | "Todo" | "Run")) => noun.to_owned(),
            Some(noun) => noun.to_lowercase(),
            None => continue,
        };
        let doc = format!(" The {noun}'s id.");
        field.attrs.push(parse_quote!(#[doc = #doc]));
    }
}
