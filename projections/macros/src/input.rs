//! The builder and the validation of a type that callers send.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Ident, ItemStruct, Type};

use crate::fields::{argument_of, is_tagged, type_name};

/// `new` takes the required fields in order, and each optional field has a method of its name.
pub(crate) fn builder(item: &ItemStruct) -> TokenStream {
    let (mut parameters, mut values, mut setters) = (Vec::new(), Vec::new(), Vec::new());
    for field in &item.fields {
        let Some(name) = &field.ident else { continue };
        let optional = argument_of(&field.ty, "Option");
        let (accepted, converted) = conversion(name, optional.unwrap_or(&field.ty));
        if optional.is_some() {
            let docs = field.attrs.iter().filter(|attr| attr.path().is_ident("doc"));
            values.push(quote!(#name: None));
            setters.push(quote! {
                #(#docs)*
                #[inline]
                #[must_use]
                pub fn #name(mut self, #name: #accepted) -> Self {
                    self.#name = Some(#converted);
                    self
                }
            });
        } else if is_tagged(field) {
            return syn::Error::new_spanned(field, "a field that callers did not always send must be an Option")
                .into_compile_error();
        } else {
            parameters.push(quote!(#name: #accepted));
            values.push(quote!(#name: #converted));
        }
    }
    let name = &item.ident;
    let default =
        parameters.is_empty().then(|| quote!(impl Default for #name { fn default() -> Self { Self::new() } }));
    quote! {
        impl #name {
            /// Starts from the required fields.
            #[inline]
            pub fn new(#(#parameters),*) -> Self {
                Self { #(#values),* }
            }
            #(#setters)*
        }
        #default
    }
}

/// What a builder accepts for a field. Numbers are taken as they are, so that a literal needs no suffix.
fn conversion(name: &Ident, ty: &Type) -> (TokenStream, TokenStream) {
    if let Some(item) = argument_of(ty, "Vec") {
        let (accepted, converted) = conversion(name, item);
        return (
            quote!(impl IntoIterator<Item = #accepted>),
            quote!(#name.into_iter().map(|#name| #converted).collect()),
        );
    }
    match type_name(ty).as_str() {
        "bool" | "u32" | "u64" | "i32" | "f64" | "Seq" => (quote!(#ty), quote!(#name)),
        _ => (quote!(impl Into<#ty>), quote!(#name.into())),
    }
}

/// Implements `Field` by visiting every field, and takes the `#[check]` attributes off the struct.
pub(crate) fn validation(item: &mut ItemStruct) -> TokenStream {
    let (mut checks, mut scrubs) = (Vec::new(), Vec::new());
    for field in &mut item.fields {
        let Some(name) = &field.ident else { continue };
        let label = name.to_string().trim_start_matches("r#").to_owned();
        let named = quote!(map_err(|invalid| invalid.inside(#label)));
        checks.push(quote!(bytes += crate::values::Field::check(&self.#name).#named?;));
        scrubs.push(quote!(crate::values::Field::scrub(&mut self.#name)));
        let value = match argument_of(&field.ty, "Option") {
            Some(_) => quote!(self.#name.as_ref()),
            None => quote!(Some(&self.#name)),
        };
        for attr in field.attrs.extract_if(.., |attr| attr.path().is_ident("check")) {
            let check = attr.parse_args::<TokenStream>().unwrap_or_else(syn::Error::into_compile_error);
            checks.push(quote!(if let Some(value) = #value { (#check)(value).#named?; }));
        }
    }
    let name = &item.ident;
    quote! {
        impl crate::values::Field for #name {
            fn check(&self) -> Result<usize, crate::values::Invalid> {
                let mut bytes = 0;
                #(#checks)*
                Ok(bytes)
            }

            fn scrub(&mut self) -> bool {
                false #(| #scrubs)*
            }
        }
    }
}
