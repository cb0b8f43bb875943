//! The encoding of a struct or a refusal, which may gain fields: those marked `#[tag(N)]` have no place among the
//! others, and are stored only when they hold something.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Error, Fields, Ident, ItemEnum, ItemStruct, LitInt, Result, parse_quote};

use crate::fields::argument_of;

/// The fields of a struct or of a variant.
struct Group {
    placed: Vec<Ident>,
    /// In the order of their tags.
    tagged: Vec<Tagged>,
}

struct Tagged {
    tag: u32,
    name: Ident,
    is_option: bool,
}

impl Group {
    /// Takes the `#[tag]` attributes off the fields, and has JSON leave out a tagged field that holds nothing.
    fn take(fields: &mut Fields) -> Result<Self> {
        let mut group = Self { placed: Vec::new(), tagged: Vec::new() };
        for field in fields {
            let name = field.ident.clone().ok_or_else(|| Error::new_spanned(&field, "expected a named field"))?;
            let Some(attribute) = field.attrs.extract_if(.., |attr| attr.path().is_ident("tag")).next() else {
                group.placed.push(name);
                continue;
            };
            let tag = attribute.parse_args::<LitInt>()?.base10_parse()?;
            if group.tagged.iter().any(|earlier| earlier.tag == tag) {
                return Err(Error::new_spanned(attribute, "another field has this tag"));
            }
            let is_option = argument_of(&field.ty, "Option").is_some();
            let is_absent = if is_option { "Option::is_none" } else { "crate::codec::is_default" };
            field.attrs.push(parse_quote!(#[serde(default, skip_serializing_if = #is_absent)]));
            group.tagged.push(Tagged { tag, name, is_option });
        }
        group.tagged.sort_by_key(|field| field.tag);
        Ok(group)
    }

    /// Binds every field to a variable of its name.
    fn pattern(&self) -> TokenStream {
        let names = self.placed.iter().chain(self.tagged.iter().map(|field| &field.name));
        quote!({ #(#names),* })
    }

    /// Encodes the fields that [`Group::pattern`] has bound.
    fn encode(&self) -> TokenStream {
        let placed = &self.placed;
        let tagged = self.tagged.iter().map(|Tagged { tag, name, is_option }| {
            let is_present =
                if *is_option { quote!(let Some(#name) = #name) } else { quote!(!crate::codec::is_default(#name)) };
            quote!(if #is_present { crate::codec::encode_tagged(_group, #tag, #name)?; })
        });
        quote! {
            #(::bincode::Encode::encode(#placed, _encoder)?;)*
            let _group = crate::codec::next_group();
            #(#tagged)*
        }
    }

    /// Decodes the fields, and makes of them the struct or variant at `path`.
    fn decode(&self, path: &TokenStream) -> TokenStream {
        let placed = &self.placed;
        let tagged = self.tagged.iter().map(|Tagged { tag, name, is_option }| {
            let or_default = (!is_option).then(|| quote!(.unwrap_or_default()));
            quote!(let #name = _decoder.context().take_tagged(_group, #tag)? #or_default;)
        });
        let fields = self.pattern();
        quote! {
            #(let #placed = ::bincode::Decode::decode(_decoder)?;)*
            let _group = _decoder.context().next_group();
            #(#tagged)*
            _decoder.context().end_group(_group)?;
            Ok(#path #fields)
        }
    }
}

pub(crate) fn of_struct(item: &mut ItemStruct) -> Result<TokenStream> {
    let group = Group::take(&mut item.fields)?;
    let fields = group.pattern();
    let encode = group.encode();
    Ok(implement(&item.ident, &quote!(let Self #fields = self; #encode), &group.decode(&quote!(Self))))
}

/// A variant is its place in the list, and then its fields, as bincode's own derive has it.
pub(crate) fn of_enum(item: &mut ItemEnum) -> Result<TokenStream> {
    let mut encodes = Vec::new();
    let mut decodes = Vec::new();
    for (variant, place) in item.variants.iter_mut().zip(0_u32..) {
        let group = Group::take(&mut variant.fields)?;
        let name = &variant.ident;
        let fields = group.pattern();
        let encode = group.encode();
        let decode = group.decode(&quote!(Self::#name));
        encodes.push(quote!(Self::#name #fields => { ::bincode::Encode::encode(&#place, _encoder)?; #encode }));
        decodes.push(quote!(#place => { #decode }));
    }
    let name = &item.ident;
    let last = (decodes.len() as u32).saturating_sub(1);
    let decode = quote! {
        match <u32 as ::bincode::Decode<_>>::decode(_decoder)? {
            #(#decodes)*
            found => Err(::bincode::error::DecodeError::UnexpectedVariant {
                type_name: stringify!(#name),
                allowed: &::bincode::error::AllowedEnumVariants::Range { min: 0, max: #last },
                found,
            }),
        }
    };
    Ok(implement(name, &quote!(match self { #(#encodes)* }), &decode))
}

fn implement(name: &Ident, encode: &TokenStream, decode: &TokenStream) -> TokenStream {
    quote! {
        impl ::bincode::Encode for #name {
            fn encode<E>(&self, _encoder: &mut E) -> ::std::result::Result<(), ::bincode::error::EncodeError>
            where
                E: ::bincode::enc::Encoder,
            {
                #encode
                Ok(())
            }
        }

        impl ::bincode::Decode<crate::codec::Strings> for #name {
            fn decode<D>(_decoder: &mut D) -> ::std::result::Result<Self, ::bincode::error::DecodeError>
            where
                D: ::bincode::de::Decoder<Context = crate::codec::Strings>,
            {
                #decode
            }
        }

        ::bincode::impl_borrow_decode_with_context!(#name, crate::codec::Strings);
    }
}
