EXISTS { (c)-[:HAS_CURVE]->() }
