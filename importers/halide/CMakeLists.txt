reckon_layer(halide . PUBLIC reckon_text PRIVATE nlohmann_json::nlohmann_json)
