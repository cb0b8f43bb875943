//! The plumbing that every string-like value shares.

/// Declares a cheaply cloned string newtype. With `erasable` it is free text, which a record can lose.
macro_rules! string_type {
    ($(#[$doc:meta])* erasable $name:ident) => {
        $crate::values::string_type!(@type $(#[$doc])* $name($crate::values::Erasable));

        impl $name {
            /// Whether it was erased. It then reads `[erased]`, and yet differs from those same letters as sent by a caller.
            pub fn is_erased(&self) -> bool {
                self.0.read().is_none()
            }
        }

        $crate::values::string_type!(@encoding $name, $crate::values::Erasable::encode, $crate::values::Erasable::decode);
    };
    ($(#[$doc:meta])* $name:ident) => {
        $crate::values::string_type!(@type $(#[$doc])* $name(::smol_str::SmolStr));
        $crate::values::string_type!(@encoding $name, $crate::codec::encode_string, $crate::codec::decode_string);
    };
    (@type $(#[$doc:meta])* $name:ident($inner:ty)) => {
        $(#[$doc])*
        #[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub(crate) $inner);

        impl $name {
            /// The value as a string.
            #[inline]
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl ::std::ops::Deref for $name {
            type Target = str;

            #[inline]
            fn deref(&self) -> &str {
                &self.0
            }
        }

        impl ::std::borrow::Borrow<str> for $name {
            #[inline]
            fn borrow(&self) -> &str {
                &self.0
            }
        }

        $crate::values::string_type!(@equals $name: str, &str, String);
        $crate::values::string_type!(@from $name: &str, String, &String);

        impl From<&$name> for $name {
            fn from(value: &$name) -> Self {
                value.clone()
            }
        }

        impl ::std::str::FromStr for $name {
            type Err = ::std::convert::Infallible;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                Ok(text.into())
            }
        }

        impl ::std::fmt::Display for $name {
            fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
                f.pad(&self.0)
            }
        }

        impl ::std::fmt::Debug for $name {
            fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
                ::std::fmt::Debug::fmt(self.as_str(), f)
            }
        }

        $crate::values::json_as_text!($name, { "type": "string" });
    };
    (@encoding $name:ident, $encode:path, $decode:path) => {
        impl ::bincode::Encode for $name {
            fn encode<E: ::bincode::enc::Encoder>(&self, encoder: &mut E) -> Result<(), ::bincode::error::EncodeError> {
                $encode(&self.0, encoder)
            }
        }

        impl ::bincode::Decode<$crate::codec::Strings> for $name {
            fn decode<D>(decoder: &mut D) -> Result<Self, ::bincode::error::DecodeError>
            where
                D: ::bincode::de::Decoder<Context = $crate::codec::Strings>,
            {
                $decode(decoder).map(Self)
            }
        }

        ::bincode::impl_borrow_decode_with_context!($name, $crate::codec::Strings);
    };
    (@equals $name:ident: $($other:ty),*) => {$(
        impl PartialEq<$other> for $name {
            #[inline]
            fn eq(&self, other: &$other) -> bool {
                *self.0 == other[..]
            }
        }
    )*};
    (@from $name:ident: $($source:ty),*) => {$(
        impl From<$source> for $name {
            #[inline]
            fn from(text: $source) -> Self {
                Self(text.into())
            }
        }
    )*};
}

/// Writes a type to JSON with its `Display` and reads it with its `FromStr`; with a schema, describes it too.
macro_rules! json_as_text {
    ($name:ident) => {
        impl ::serde::Serialize for $name {
            fn serialize<S: ::serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> ::serde::Deserialize<'de> for $name {
            fn deserialize<D: ::serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                deserializer.deserialize_str($crate::json::Parsed::default())
            }
        }
    };
    ($name:ident, $schema:tt) => {
        $crate::values::json_as_text!($name);

        impl ::schemars::JsonSchema for $name {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> ::std::borrow::Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut ::schemars::SchemaGenerator) -> ::schemars::Schema {
                ::schemars::json_schema!($schema)
            }
        }
    };
}

/// Declares arrays of bytes that read as hexadecimal.
macro_rules! hex_types {
    ($($(#[$doc:meta])* $name:ident($length:literal),)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Default, PartialEq, Eq, Hash, bincode::Encode, bincode::Decode)]
        pub struct $name(pub [u8; $length]);

        impl ::std::fmt::Display for $name {
            fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
                f.pad(const_hex::Buffer::<$length>::new().format(&self.0))
            }
        }

        impl ::std::fmt::Debug for $name {
            fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
                ::std::fmt::Display::fmt(self, f)
            }
        }

        impl ::std::str::FromStr for $name {
            type Err = $crate::values::Invalid;

            fn from_str(text: &str) -> Result<Self, $crate::values::Invalid> {
                let bytes = const_hex::decode_to_array(text).ok().filter(|_| text.len() == $length * 2);
                let invalid = || $crate::values::Invalid::new(format_args!("must be {} hex digits", $length * 2));
                bytes.map(Self).ok_or_else(invalid)
            }
        }

        $crate::values::json_as_text!($name, { "type": "string" });
    )*};
}

pub(crate) use {hex_types, json_as_text, string_type};
