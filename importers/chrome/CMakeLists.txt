reckon_layer(chrome . PUBLIC reckon_text PRIVATE simdjson::simdjson fmt::fmt)
