reckon_layer(unified_runtime . PUBLIC reckon_text PRIVATE reckon_chrome fmt::fmt)
