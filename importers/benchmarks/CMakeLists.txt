reckon_layer(benchmarks . PUBLIC reckon_text PRIVATE nlohmann_json::nlohmann_json)
