reckon_layer(taichi . PUBLIC reckon_text PRIVATE nlohmann_json::nlohmann_json)
