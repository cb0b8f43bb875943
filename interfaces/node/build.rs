//! Links the addon with Node's symbols left open.

fn main() {
    napi_build::setup();
}
