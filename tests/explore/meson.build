foreach name : ['interpreter', 'planted']
  program_tests += {name: {'sources': files(name + '.c')}}
endforeach

scenario_tests += files('against_model.py', 'verdicts.py')
