"""The frozen records that cross module borders. They hold data and no behaviour of any stage."""
