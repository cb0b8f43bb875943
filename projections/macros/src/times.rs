//! Moving the times in an event back, when a correction of the clock redates its record.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{ItemStruct, Type};

use crate::fields::argument_of;

/// Gives the struct a `move_back` that reaches every field but those marked `#[fixed]`.
///
/// A macro cannot tell which types hold a time, so it calls `move_back` on each. `Time` and the other stored structs
/// have one of their own, and any other type gets that of `Timeless`, which does nothing.
pub(crate) fn moving_back(item: &mut ItemStruct) -> TokenStream {
    let mut moves = Vec::new();
    for field in &mut item.fields {
        let is_fixed = field.attrs.extract_if(.., |attr| attr.path().is_ident("fixed")).count() > 0;
        if !is_fixed {
            let name = &field.ident;
            let moved = move_value(&field.ty);
            moves.push(quote!({ let value = &mut self.#name; #moved }));
        }
    }
    let name = &item.ident;
    quote! {
        // Most stored structs hold no time, or are in no event.
        #[allow(dead_code, unused_imports, unused_variables)]
        impl #name {
            pub(crate) fn move_back(&mut self, by: crate::values::Span) {
                use crate::values::Timeless as _;
                #(#moves)*
            }
        }
    }
}

/// The statement for `value`, which is a `&mut` of that type.
fn move_value(ty: &Type) -> TokenStream {
    if let Some(moved) = argument_of(ty, "Option").map(move_value) {
        quote!(if let Some(value) = value { #moved })
    } else if let Some(moved) = argument_of(ty, "Vec").map(move_value) {
        quote!(for value in value { #moved })
    } else if let Some(moved) = argument_of(ty, "Box").map(move_value) {
        quote!(let value = &mut **value; #moved)
    } else {
        quote!(value.move_back(by);)
    }
}
