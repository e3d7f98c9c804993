unit_tests += {'datatype_properties': {'sources': files('properties.cpp')}}
rank_tests += {'datatype_calls': {'sources': files('calls.cpp'), 'ranks': [1]}}
