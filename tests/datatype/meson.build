unit_tests += {'datatype_properties': {'sources': files('properties.cpp')}}
rank_tests += {'datatype_calls': {'sources': files('calls.cpp'), 'ranks': [1]}}
program_tests += {
  'datatype_forms': {'sources': files('forms.c'), 'ranks': [1], 'large_counts': true},
}
