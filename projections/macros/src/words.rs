//! Enums whose variants are plain words, such as an outcome or a status.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Ident, ItemEnum, LitStr, Variant, parse_quote};

/// Each variant reads as its name in snake case, unless it has `#[word("other.spelling")]`.
pub(crate) fn expand(item: &ItemEnum) -> TokenStream {
    let mut item = item.clone();
    let words: Vec<String> = item.variants.iter_mut().map(take_word).collect();
    let variants: Vec<&Ident> = item.variants.iter().map(|variant| &variant.ident).collect();
    let name = &item.ident;
    crate::encoded(quote! {
        #[derive(Copy, PartialEq, Eq, PartialOrd, Ord, Hash, ::schemars::JsonSchema)]
        #item

        impl #name {
            /// Every value, in order.
            pub const ALL: &[Self] = &[#(Self::#variants),*];

            /// The word as JSON has it.
            pub const fn word(self) -> &'static str {
                match self { #(Self::#variants => #words),* }
            }
        }

        impl ::std::fmt::Display for #name {
            fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
                f.pad(self.word())
            }
        }

        impl ::std::str::FromStr for #name {
            type Err = crate::values::Invalid;

            fn from_str(word: &str) -> Result<Self, Self::Err> {
                crate::values::one_of(word, &[#(#words),*]).map(|index| Self::ALL[index])
            }
        }

        crate::values::json_as_text!(#name);

        impl crate::values::Field for #name {}
    })
}

fn take_word(variant: &mut Variant) -> String {
    let given = variant.attrs.extract_if(.., |attr| attr.path().is_ident("word")).next();
    let word = given.and_then(|attr| attr.parse_args::<LitStr>().ok()).map(|word| word.value());
    let word = word.unwrap_or_else(|| snake_case(&variant.ident.to_string()));
    variant.attrs.push(parse_quote!(#[schemars(rename = #word)]));
    word
}

fn snake_case(name: &str) -> String {
    let mut word = String::new();
    for letter in name.chars() {
        if letter.is_uppercase() && !word.is_empty() {
            word.push('_');
        }
        word.extend(letter.to_lowercase());
    }
    word
}
