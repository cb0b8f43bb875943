//! The attributes that let `turnledger-projections` define each type once.
//!
//! | Attribute | For | Gives |
//! |---|---|---|
//! | [`stored`](macro@stored) | events, results and words | bincode, JSON both ways, JSON Schema |
//! | [`input`](macro@input) | commands, views and their parts | the above, a builder, validation and redaction |
//! | [`shown`](macro@shown) | what views answer | bincode, JSON out, JSON Schema |
//! | [`facts`](macro@facts) | the list of refusals | bincode |
//! | [`frozen`](macro@frozen) | what records hold, where the JSON is written by hand | bincode |
//! | [`row`](macro@row) | state, requests and replies | bincode |
//!
//! A field that is added to a released `stored` or `input` struct, or to a refusal, carries `#[tag(N)]`, with a number
//! that its struct has not used. It may stand anywhere. It is an `Option`, or else has a `Default` that stands for absent.
//!
//! A `Time` in a `stored` struct is taken to be worked out from its record's time, so it moves back when a correction of
//! the clock redates that record. One that a caller gave carries `#[fixed]`. Those in an `input` are all a caller's.
//!
//! The generated code names items of `turnledger-projections`, and is of no use elsewhere.

mod fields;
mod input;
mod tags;
mod times;
mod words;

use proc_macro::TokenStream;
use proc_macro2::{Group, Span, TokenTree};
use quote::quote;
use syn::{Item, ItemEnum, ItemStruct, parse_macro_input, parse_quote};

/// A type that records hold. Once released, a struct only gains tagged fields, and an enum variants at its end.
#[proc_macro_attribute]
pub fn stored(_: TokenStream, item: TokenStream) -> TokenStream {
    match parse_macro_input!(item as Item) {
        Item::Enum(words) => words::expand(&words),
        Item::Struct(mut item) => {
            let moving_back = times::moving_back(&mut item);
            let item = stored_struct(item);
            quote!(#item #moving_back)
        }
        other => syn::Error::new_spanned(other, "expected a struct or an enum of words").into_compile_error(),
    }
    .into()
}

/// A type that callers send. A field may carry `#[check(f)]`, where `f(&value)` says what is wrong with it.
#[proc_macro_attribute]
pub fn input(_: TokenStream, item: TokenStream) -> TokenStream {
    let mut item = parse_macro_input!(item as ItemStruct);
    fields::document_ids(&mut item);
    let builder = input::builder(&item);
    let validation = input::validation(&mut item);
    let item = stored_struct(item);
    quote!(#item #builder #validation).into()
}

/// A type that a view answers with. It is never stored, so it may gain fields.
#[proc_macro_attribute]
pub fn shown(_: TokenStream, item: TokenStream) -> TokenStream {
    let mut item = parse_macro_input!(item as ItemStruct);
    fields::document_ids(&mut item);
    encoded(quote! {
        #[derive(PartialEq, ::serde::Serialize, ::schemars::JsonSchema)]
        #[non_exhaustive]
        #item
    })
    .into()
}

/// An enum whose variants have named fields, and may each gain tagged ones. It derives its own JSON.
#[proc_macro_attribute]
pub fn facts(_: TokenStream, item: TokenStream) -> TokenStream {
    let mut item = parse_macro_input!(item as ItemEnum);
    let encoding = tags::of_enum(&mut item).unwrap_or_else(syn::Error::into_compile_error);
    quote!(#[derive(Debug, Clone)] #item #encoding).into()
}

/// A type that records hold, and that brings its own JSON. Once released it only gains variants at its end.
#[proc_macro_attribute]
pub fn frozen(attributes: TokenStream, item: TokenStream) -> TokenStream {
    row(attributes, item)
}

/// A type that only caches and sockets hold, so it may change freely.
#[proc_macro_attribute]
pub fn row(_: TokenStream, item: TokenStream) -> TokenStream {
    encoded(in_one_scope(item.into())).into()
}

/// bincode's derive mixes its own names with the item's, which fails when a `macro_rules` list supplies some of those.
fn in_one_scope(tokens: proc_macro2::TokenStream) -> proc_macro2::TokenStream {
    let rescope = |mut token: TokenTree| {
        let span = token.span().resolved_at(Span::call_site());
        if let TokenTree::Group(group) = &token {
            token = Group::new(group.delimiter(), in_one_scope(group.stream())).into();
        }
        token.set_span(span);
        token
    };
    tokens.into_iter().map(rescope).collect()
}

fn encoded(item: proc_macro2::TokenStream) -> proc_macro2::TokenStream {
    quote! {
        #[derive(Debug, Clone, ::bincode::Encode, ::bincode::Decode)]
        #[bincode(decode_context = "crate::codec::Strings")]
        #item
    }
}

fn stored_struct(mut item: ItemStruct) -> proc_macro2::TokenStream {
    fields::document_ids(&mut item);
    for field in &mut item.fields {
        if fields::argument_of(&field.ty, "Option").is_some() && !fields::is_tagged(field) {
            field.attrs.push(parse_quote!(#[serde(default, skip_serializing_if = "Option::is_none")]));
        }
    }
    let encoding = tags::of_struct(&mut item).unwrap_or_else(syn::Error::into_compile_error);
    let name = &item.ident;
    let goal = match item.fields.iter().find(|field| field.ident.as_ref().is_some_and(|name| name == "goal")) {
        Some(_) => quote!((&self.goal).into()),
        None => quote!(None),
    };
    quote! {
        #[derive(Debug, Clone, PartialEq, ::serde::Serialize, ::serde::Deserialize, ::schemars::JsonSchema)]
        #[serde(deny_unknown_fields, expecting = "an object")]
        #[non_exhaustive]
        #item

        #encoding

        impl crate::values::NamesGoal for #name {
            fn named_goal(&self) -> Option<&crate::values::GoalId> {
                #goal
            }
        }
    }
}
